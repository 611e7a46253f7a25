"""Inputs for pipeline.py: days of a shop's traffic, and the same logs in other shapes.

python benchmarks/pipeline_inputs.py days BENCH INBOX FIRST_DAY DAYS SEARCHES
python benchmarks/pipeline_inputs.py SHAPE SOURCE_INBOX INBOX
"""

import runpy
import shutil
import sys
from datetime import date, timedelta
from pathlib import Path

import duckdb

_UBI_QUERIES = """
    select search_id as query_id, searched_at as timestamp, user_id as client_id, query as user_query,
        'shop' as application, item_ids as query_response_hit_ids
    from searches"""
_UBI_EVENTS = """
    select type as action_name, search_id as query_id, occurred_at as timestamp, user_id as client_id,
        'shop' as application,
        {'object': {'object_id': item_id}, 'position': {'ordinal': position}} as event_attributes
    from events"""
_LONG_LISTS = """
    select * replace (item_ids || flatten([[id || '-' || n for id in item_ids] for n in range(4)]) as item_ids)
    from searches"""
_HEAVY = "case when hash(user_id) % 2 = 0 then 'heavy' else {0} end as {0}"
_SEARCHES, _EVENTS = ("searches/log.jsonl", "from searches", ""), ("events/log.jsonl", "from events", "")

# For each shape: the files to write, each with its query and any options.
SHAPES: dict[str, list[tuple[str, str, str]]] = {
    "JSON Lines": [_SEARCHES, _EVENTS],
    "CSV": [
        ("searches/log.csv", "select * replace (array_to_string(item_ids, '|') as item_ids) from searches", ""),
        ("events/log.csv", "from events", ""),
    ],
    "gzip": [("searches/log.jsonl.gz", "from searches", ""), ("events/log.jsonl.gz", "from events", "")],
    "Parquet": [("searches/log.parquet", "from searches", ""), ("events/log.parquet", "from events", "")],
    "UBI": [("ubi/queries.jsonl", _UBI_QUERIES, ""), ("ubi/events.jsonl", _UBI_EVENTS, "")],
    "2,000 files": [
        (log, f"select *, hash(user_id) % 1000 as part from {log}", "(format json, partition_by part, append)")
        for log in ("searches", "events")
    ],
    "Lists of 100": [("searches/log.jsonl", _LONG_LISTS, ""), _EVENTS],
    "A row for each impression": [
        ("searches/log.jsonl", "select * exclude (item_ids) from searches", ""),
        (
            "impressions/log.csv",
            "select search_id, generate_subscripts(item_ids, 1) as position, unnest(item_ids) as item_id from searches",
            "",
        ),
        _EVENTS,
    ],
    "Events without search ids": [_SEARCHES, ("events/log.jsonl", "select * exclude (search_id) from events", "")],
    "Half from one user": [
        (f"{log}/log.jsonl", f"select * replace ({_HEAVY.format('user_id')}) from {log}", "")
        for log in ("searches", "events")
    ],
    "Half for one query": [
        ("searches/log.jsonl", f"select * replace ({_HEAVY.format('query')}) from searches", ""),
        _EVENTS,
    ],
}


def write_days(bench: Path, inbox: Path, first: date, days: int, searches: int) -> None:
    write_day = runpy.run_path(str(bench / "make_inputs.py"))["write_day"]
    for offset in range(days):
        write_day(inbox, searches, str(first + timedelta(days=offset)), 0)


def reshape(shape: str, source: Path, inbox: Path) -> None:
    shutil.copytree(source / "items", inbox / "items")
    db = duckdb.connect()
    for log in ("searches", "events"):
        db.read_json(str(source / log / "*.jsonl"), sample_size=-1).create(log)
    for name, query, options in SHAPES[shape]:
        (inbox / name).parent.mkdir(exist_ok=True)
        db.execute(f"copy ({query}) to '{inbox / name}' {options}")


if __name__ == "__main__":
    kind, source, target, *rest = sys.argv[1:]
    if kind == "days":
        write_days(Path(source), Path(target), date.fromisoformat(rest[0]), int(rest[1]), int(rest[2]))
    else:
        reshape(kind, Path(source), Path(target))
