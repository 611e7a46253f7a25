"""A way to a test's own server that breaks connections in the middle of a reply."""

import select
import socket
import socketserver
import threading
from contextlib import contextmanager, suppress


class _Relay(socketserver.BaseRequestHandler):
    def handle(self):
        proxy, sent = self.server, None
        with suppress(OSError), socket.create_connection(("127.0.0.1", proxy.target)) as server:
            while readable := select.select([self.request, server], [], [], 60)[0]:
                if not (data := readable[0].recv(16_384)):
                    return
                if readable[0] is self.request:
                    sent = 0 if proxy.asking_for in data else None
                    server.sendall(data)
                    continue
                if sent is not None and (sent := sent + len(data)) > proxy.after_bytes and proxy.cuts_left:
                    proxy.cuts_left -= 1
                    return
                self.request.sendall(data)


@contextmanager
def cutting(port, asking_for, after_bytes):
    """Yield a proxy with a `port`. While it has `cuts_left`, it cuts the reply to a request that has these bytes."""
    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), _Relay) as proxy:
        proxy.daemon_threads, proxy.block_on_close = True, False
        proxy.target, proxy.port, proxy.after_bytes, proxy.cuts_left = port, proxy.server_address[1], after_bytes, 0
        proxy.asking_for = asking_for
        threading.Thread(target=proxy.serve_forever, args=[0.05], daemon=True).start()
        try:
            yield proxy
        finally:
            proxy.shutdown()
