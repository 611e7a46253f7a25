"""Ports for servers that can't be handed a socket, and that bind theirs seconds after it is chosen."""

import socket
from contextlib import ExitStack, suppress

# Below those that the system hands out, so that no connection takes one before its server starts, or starts again.
_PORTS = range(21_000, 30_000)
_claims = ExitStack()


def reserved_port():
    """Holding the UDP port of the same number keeps other test processes off it until this one ends."""
    for port in _PORTS:
        with suppress(OSError), ExitStack() as attempt:
            attempt.enter_context(socket.socket(type=socket.SOCK_DGRAM)).bind(("127.0.0.1", port))
            socket.create_server(("127.0.0.1", port)).close()
            _claims.push(attempt.pop_all())
            return port
    raise OSError(f"no port in {_PORTS} is free")
