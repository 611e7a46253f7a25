"""Inputs for the benchmarks: days of a shop's traffic, and the same logs in other shapes.

python benchmarks/pipeline_inputs.py day|shop INBOX FIRST_DAY DAYS SEARCHES
python benchmarks/pipeline_inputs.py SHAPE INBOX SOURCE_INBOX
"""

import shutil
import sys
from datetime import date, timedelta
from pathlib import Path

import duckdb
from make_inputs import write_day

_UBI_QUERIES = """
    select search_id as query_id, searched_at as timestamp, client_id, query as user_query,
        'shop' as application, item_ids as query_response_hit_ids
    from searches"""
_UBI_EVENTS = """
    select type as action_name, search_id as query_id, occurred_at as timestamp, client_id,
        'shop' as application,
        {'object': {'object_id': item_id}, 'position': {'ordinal': position}} as event_attributes
    from events"""
_LONG_LISTS = """
    select * replace (item_ids || flatten([[id || '-' || n for id in item_ids] for n in range(4)]) as item_ids)
    from searches"""
_HEAVY = "case when hash(client_id) % 2 = 0 then 'heavy' else {0} end as {0}"
_HEAVY_USER = ", ".join(_HEAVY.format(column) for column in ("user_id", "client_id"))
_SESSION = "client_id || '-' || epoch(cast({} as timestamp)) // 21600 as session_id"
_TIMES = {"searches": "searched_at", "events": "occurred_at"}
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
        (log, f"select *, hash(client_id) % 1000 as part from {log}", "(format json, partition_by part, append)")
        for log in ("searches", "events")
    ],
    "Hourly files": [
        (log, f"select *, hour(cast({time} as timestamp)) as part from {log}", "(format json, partition_by part)")
        for log, time in _TIMES.items()
    ],
    "Logged sessions": [
        (f"{log}/log.jsonl", f"select *, {_SESSION.format(time)} from {log}", "") for log, time in _TIMES.items()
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
        (f"{log}/log.jsonl", f"select * replace ({_HEAVY_USER}) from {log}", "") for log in ("searches", "events")
    ],
    "Half for one query": [
        ("searches/log.jsonl", f"select * replace ({_HEAVY.format('query')}) from searches", ""),
        _EVENTS,
    ],
}


def reshape(shape: str, source: Path, inbox: Path) -> None:
    """Each file goes in a folder named for its day, so that several days fit one inbox."""
    shutil.copytree(source / "items", inbox / "items")
    db = duckdb.connect()
    for log in _TIMES:
        (file,) = (source / log).glob("*.jsonl")
        db.read_json(str(file), sample_size=-1).create(log)
    for name, query, options in SHAPES[shape]:
        folder, _, file_name = name.partition("/")
        (inbox / folder / file.stem).mkdir(parents=True, exist_ok=True)
        db.execute(f"copy ({query}) to '{inbox / folder / file.stem / file_name}' {options}")


if __name__ == "__main__":
    kind, target, *rest = sys.argv[1:]
    if kind in SHAPES:
        reshape(kind, Path(rest[0]), Path(target))
    else:
        for offset in range(int(rest[1])):
            day = date.fromisoformat(rest[0]) + timedelta(days=offset)
            write_day(Path(target), int(rest[2]), str(day), 0, is_plain=kind == "day")
