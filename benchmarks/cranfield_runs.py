"""Runs of twelve query configurations on the Cranfield collection, replayed from OpenSearch.

python benchmarks/cranfield_runs.py URL COLLECTION OUTPUT

URL is an OpenSearch of your own, which gets the index `serpmart-cranfield`. The folder COLLECTION has items.jsonl.gz
and judgments.csv. The folder OUTPUT gets each configuration's system file and run.
"""

import argparse
import gzip
import json
import subprocess
import sys
from pathlib import Path

import httpx
import yaml

INDEX = "serpmart-cranfield"
TEXT = {
    "type": "text",
    "analyzer": "english",
    "fields": {
        "plain": {"type": "text", "analyzer": "whitespace"},
        "boolean": {"type": "text", "analyzer": "english", "similarity": "boolean"},
    },
}


def match(field: str, **options: object) -> dict:
    return {"match": {field: {"query": "{query}", **options}}}


def fields(kind: str, *names: str) -> dict:
    return {"multi_match": {"query": "{query}", "type": kind, "fields": list(names)}}


QUERIES = {
    "description": match("description"),
    "title": match("title"),
    "both": fields("most_fields", "title", "description"),
    "title_boosted": fields("best_fields", "title^2", "description"),
    "description_unstemmed": match("description.plain"),
    "title_unstemmed": match("title.plain"),
    "description_boolean": match("description.boolean"),
    "title_boolean": match("title.boolean"),
    "description_60_percent": match("description", minimum_should_match="60%"),
    "title_40_percent": match("title", minimum_should_match="40%"),
    "description_every_word": match("description", operator="and"),
    "description_noisy": {
        "function_score": {"query": match("description"), "random_score": {"seed": 1, "field": "_seq_no"}}
    },
}


def create_index(url: str, items: Path) -> None:
    with httpx.Client(base_url=f"{url}/{INDEX}", timeout=300) as index, gzip.open(items, "rt") as lines:
        if index.get("_count").is_success:
            return
        mappings = {"properties": {"title": TEXT, "description": TEXT}}
        httpx.put(f"{url}/{INDEX}", json={"mappings": mappings}, timeout=300).raise_for_status()
        bulk = "".join(f"{json.dumps({'index': {'_id': json.loads(line)['item_id']}})}\n{line}" for line in lines)
        index.post(
            "_bulk?refresh=true", content=bulk, headers={"Content-Type": "application/x-ndjson"}
        ).raise_for_status()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("url")
    parser.add_argument("collection", type=Path)
    parser.add_argument("output", type=Path)
    arguments = parser.parse_args()
    create_index(arguments.url, arguments.collection / "items.jsonl.gz")
    arguments.output.mkdir(parents=True, exist_ok=True)
    for name, query in QUERIES.items():
        system, body = arguments.output / f"{name}.yml", {"size": 10, "_source": False, "query": query}
        system.write_text(
            yaml.safe_dump({"url": f"{arguments.url}/{INDEX}/_search", "body": body, "items": "hits.hits.*._id"})
        )
        replay = ["replay", system, arguments.collection / "judgments.csv", "-o", system.with_suffix(".csv")]
        subprocess.run([sys.executable, "-m", "serpmart", *replay], check=True)
