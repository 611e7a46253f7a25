"""`serpmart replay` beside a sequential loop, as whole processes, against one server that answers after 20 ms.

python benchmarks/replay.py [--queries 1000]
"""

import argparse
import csv
import json
import sys
import tempfile
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from threading import Thread

from processes import measure

LATENCY_SECONDS = 0.02
# The quickest plain loop: one connection that is kept open, and only the standard library.
LOOP = """
import csv, http.client, json, sys
port, queries, run = sys.argv[1:]
connection, rows = http.client.HTTPConnection("127.0.0.1", int(port)), csv.writer(open(run, "w"))
rows.writerow(["query", "item_id", "rank"])
for row in csv.DictReader(open(queries)):
    connection.request("POST", "/", json.dumps({"q": row["query"]}).encode())
    hits = json.load(connection.getresponse())["hits"]
    rows.writerows([row["query"], hit["id"], rank] for rank, hit in enumerate(hits, 1))
"""


class Engine(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    wbufsize = -1

    def do_POST(self) -> None:
        query = json.loads(self.rfile.read(int(self.headers["Content-Length"])))["q"]
        time.sleep(LATENCY_SECONDS)
        answer = json.dumps({"hits": [{"id": f"{query}-{n}"} for n in range(10)]}).encode()
        self.send_response(200)
        self.send_header("Content-Length", str(len(answer)))
        self.end_headers()
        self.wfile.write(answer)

    def log_message(self, *arguments: object) -> None:
        pass


def results(run: Path) -> set[tuple[str, ...]]:
    with run.open(encoding="utf-8-sig") as file:
        return {(row["query"], row["item_id"], row["rank"]) for row in csv.DictReader(file)}


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--queries", type=int, default=1000)
    count = parser.parse_args().queries
    with tempfile.TemporaryDirectory() as scratch, ThreadingHTTPServer(("127.0.0.1", 0), Engine) as server:
        Thread(target=server.serve_forever, daemon=True).start()
        system, queries, looped, replayed = (Path(scratch, name) for name in ("s.yml", "q.csv", "a.csv", "b.csv"))
        queries.write_text("query\n" + "".join(f"query {number}\n" for number in range(count)))
        system.write_text(f'url: http://127.0.0.1:{server.server_port}\nbody: {{q: "{{query}}"}}\nitems: hits.*.id')
        loop = measure([sys.executable, "-c", LOOP, str(server.server_port), queries, looped])
        replay = measure([sys.executable, "-m", "serpmart", "replay", system, queries, "-o", replayed])
        server.shutdown()
        verdict = "the same" if results(looped) == results(replayed) else "DIFFERENT"
    speed = loop.seconds / replay.seconds
    print(f"Loop {loop.seconds:.1f} s, replay {replay.seconds:.1f} s: {speed:.2f}x as fast. The runs are {verdict}.")
