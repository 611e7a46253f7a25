"""A workspace to test in, and short ways to write logs."""

import json
import os
import shutil
import subprocess
import sys
from datetime import datetime, timedelta
from itertools import count
from pathlib import Path

import duckdb
import pytest
import yaml

from serpmart.workspace import Workspace

REPOSITORY = Path(__file__).resolve().parents[1]
WORKED_EXAMPLE = REPOSITORY / "examples" / "worked"


def missing(what):
    """Skip on a machine that lacks something, but never in CI."""
    if os.environ.get("CI"):
        pytest.fail(f"CI needs {what}")
    pytest.skip(f"needs {what}")


def program(name):
    return shutil.which(name) or missing(f"{name} on PATH")


def shared(*parts):
    """Public test data, which is kept beside the checkout."""
    folder = REPOSITORY.parent / "shared"
    if not folder.is_dir():
        missing("the folder ../shared")
    return folder.joinpath(*parts)


def cli(*arguments, **options):
    command = [sys.executable, "-m", "serpmart", *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, check=False, **options)


def at(clock, day=1, seconds=0):
    """`at("09:30", day=2)` is that time on 2026-12-02, with no zone."""
    return (datetime.fromisoformat(f"2026-12-01T{clock}") + timedelta(days=day - 1, seconds=seconds)).isoformat()


def search(search_id, when, user="u1", query="shoes", items="ABC", **more):
    listed = {} if items is None else {"item_ids": list(items)}
    return {"search_id": search_id, "searched_at": when, "user_id": user, "query": query, **listed, **more}


def event(kind, when, item="A", user="u1", **more):
    return {"type": kind, "occurred_at": when, "item_id": item, "user_id": user, **more}


class Shop:
    """Runs in the test's own process, so that dbt and Great Expectations load once."""

    def __init__(self, root, **settings):
        self.root = Workspace.create(root).root
        self._numbers = count()
        if settings:
            self.configure(**settings)

    @property
    def workspace(self):
        return Workspace.open(self.root)

    def configure(self, **settings):
        (self.root / "serpmart.yml").write_text(yaml.safe_dump(settings), encoding="utf-8")

    def deliver(self, folder, rows, name=None):
        path = self.root / "inbox" / folder / (name or f"part-{next(self._numbers)}.jsonl")
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text("".join(json.dumps(row, ensure_ascii=False) + "\n" for row in rows), encoding="utf-8")
        return path

    def run(self, first=None, last=None):
        from serpmart import pipeline

        return pipeline.run(self.workspace, first, last)

    def frame(self, query):
        with duckdb.connect(self.root / "warehouse.duckdb", read_only=True) as db:
            return db.execute(query).df(date_as_object=True)

    def rows(self, query):
        with duckdb.connect(self.root / "warehouse.duckdb", read_only=True) as db:
            return db.execute(query).fetchall()
