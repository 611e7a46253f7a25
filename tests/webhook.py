"""A webhook on loopback, which keeps what it is told."""

import json
from contextlib import contextmanager
from datetime import datetime
from http.server import BaseHTTPRequestHandler, HTTPServer
from threading import Thread

SECRET = "s3cr3t-t0ken"


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        if self.server.status == 200:
            self.server.messages.append(body)
        self.send_response(self.server.status, self.path)
        self.send_header("Location", "/elsewhere")
        self.end_headers()

    def do_GET(self):
        self.send_response(200)
        self.end_headers()

    def log_message(self, *arguments):
        pass


@contextmanager
def webhook():
    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.status, server.messages = 200, []
        server.url = f"http://127.0.0.1:{server.server_port}/services/{SECRET}"
        Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()


def set_clock(monkeypatch, moment):
    """The time at which the report and the webhook judge whether the logs are old."""
    monkeypatch.setattr("serpmart.alerts.concerns.now", lambda settings: datetime.fromisoformat(moment))
