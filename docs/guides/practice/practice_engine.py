"""A search engine for the practice shop. It prints its address, and stops after 30 minutes without a request."""

import json
import os
import sys
from http.server import BaseHTTPRequestHandler, HTTPServer
from urllib.parse import parse_qsl, urlsplit

import numpy as np
from practice_shop import SCENARIO

from serpmart.simulate.world import World

WORLD = World(SCENARIO)
QUERY_NUMBERS = {text.strip(): n for kind in ("text", "untidy") for n, text in enumerate(WORLD.queries[kind])}
SCORES = {
    ranker: np.where(WORLD.servable(SCENARIO.days - 1), WORLD.scores(is_ltr=ranker == "ltr"), -np.inf)
    for ranker in ("bm25", "ltr")
}


def search(query: str, ranker: str) -> list[str]:
    if (number := QUERY_NUMBERS.get(query.strip())) is None:
        return []
    scores = SCORES[ranker][number]
    best = [candidate for candidate in np.argsort(-scores)[:10] if np.isfinite(scores[candidate])]
    return WORLD.items["item_id"][WORLD.candidates[number, best]].tolist()


class Handler(BaseHTTPRequestHandler):
    def do_GET(self) -> None:
        asked = dict(parse_qsl(urlsplit(self.path).query))
        hits = [{"id": item} for item in search(asked.get("q", ""), asked.get("ranker", "bm25"))]
        self.send_response(200)
        self.end_headers()
        self.wfile.write(json.dumps({"hits": hits}).encode())

    def log_message(self, *_: object) -> None:
        """Print nothing for a request."""


class Engine(HTTPServer):
    timeout = 30 * 60

    def handle_timeout(self) -> None:
        sys.exit()


if __name__ == "__main__":
    engine = Engine(("127.0.0.1", 0), Handler)
    print(f"127.0.0.1:{engine.server_port}", flush=True)
    if os.fork() == 0:
        # The shell waits for the end of the output, so the background process closes it.
        os.close(sys.stdout.fileno())
        while True:
            engine.handle_request()
