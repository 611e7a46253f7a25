"""What the tests' servers share. PostgreSQL, MariaDB and OpenSearch all refuse to run as root."""

import os
import pwd
import shutil
import subprocess
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

_START_SECONDS = 300


def account():
    """The options for `subprocess` that run a server as an account without rights."""
    if os.geteuid():
        return {}
    nobody = pwd.getpwnam("nobody")
    return {"user": nobody.pw_uid, "group": nobody.pw_gid, "extra_groups": []}


@contextmanager
def server_folder(name):
    """A folder of that account. It is not under pytest's own folder, which no other account may enter."""
    folder = Path(tempfile.mkdtemp(prefix=f"serpmart-{name}-"))
    try:
        if owner := account():
            os.chown(folder, owner["user"], owner["group"])
        yield folder
    finally:
        shutil.rmtree(folder)


@contextmanager
def running(command, folder, is_ready, **options):
    """Start a server, and wait until `is_ready()`."""
    log, deadline = folder / "output", time.monotonic() + _START_SECONDS
    with (
        log.open("w") as output,
        subprocess.Popen(command, cwd=folder, stdout=output, stderr=output, **account(), **options) as server,
    ):
        try:
            while not is_ready():
                assert server.poll() is None and time.monotonic() < deadline, log.read_text()[-3000:]
                time.sleep(0.2)
            yield
        finally:
            server.kill()
