"""A stand-in for a search engine on loopback, for faults and for timing. It keeps the requests that it gets."""

import json
import time
from contextlib import contextmanager
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread
from urllib.parse import parse_qs, urlsplit


@dataclass
class Seen:
    at: float
    target: str
    headers: dict
    body: object

    @property
    def params(self):
        return parse_qs(urlsplit(self.target).query)

    @property
    def query(self):
        return self.body["q"] if self.body else self.params["q"][0]


def hits(*ids):
    return 200, {"hits": [{"id": id} for id in ids]}, {}


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    wbufsize = -1

    def do_GET(self):
        sent = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        seen = Seen(time.monotonic(), self.path, dict(self.headers), json.loads(sent) if sent else None)
        self.server.seen.append(seen)
        status, answer, headers = self.server.answer(seen)
        content = answer if isinstance(answer, bytes) else json.dumps(answer).encode()
        self.send_response(status)
        for name, value in ({"Content-Length": len(content)} | headers).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(content)

    do_POST = do_GET

    def log_message(self, *arguments):
        pass


@contextmanager
def stand_in(answer=lambda seen: hits("A", "B")):
    """`answer` gives a request's status, body and headers."""
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.answer, server.seen, server.url = answer, [], f"http://127.0.0.1:{server.server_port}"
        server.handle_error = lambda *arguments: None  # a client that has timed out
        Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()
