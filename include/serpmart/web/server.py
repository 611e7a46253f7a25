"""Serving the explorer on loopback."""

import os
import socket
from collections.abc import Callable
from contextlib import suppress

import uvicorn
from starlette.middleware.trustedhost import TrustedHostMiddleware

from serpmart.base.errors import UsageError
from serpmart.web.app import create_app
from serpmart.workspace import Workspace

_HOST = "127.0.0.1"


def serve(workspace: Workspace, port: int, announce: Callable[[str], None]) -> None:
    """Serve until Ctrl-C. Port 0 is any free port. `announce` gets the address once it can be opened."""
    try:
        listener = socket.create_server((_HOST, port))
    except OSError as error:
        raise UsageError(f"Port {port} can't be used: {os.strerror(error.errno or 0)}. Give --port another.") from None
    # Another site can point its own name at loopback, and so read these pages through a visitor's browser.
    app = TrustedHostMiddleware(create_app(workspace.root), allowed_hosts=[_HOST, "localhost"])
    # There is no access log, because addresses hold what shoppers typed.
    config = uvicorn.Config(app, log_level="warning", access_log=False, ws="none", timeout_graceful_shutdown=5)
    with listener, suppress(KeyboardInterrupt):
        announce(f"http://{_HOST}:{listener.getsockname()[1]}/")
        uvicorn.Server(config).run([listener])
