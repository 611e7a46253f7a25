"""Linking impressions without times to the time spans of their searches. Either may be delivered first.

A new file is not compared with all history. It is compared with the files stored last; with any whose sample of search
ids it shares; and with those within a day of either it or these.
"""

import json
from collections import Counter
from dataclasses import dataclass, field

import duckdb

from serpmart.base.days import DAY
from serpmart.storage.ledger import ASIDE, Ledger
from serpmart.storage.raw_store import read_files

_SKETCH_IDS = 256
_RECENT_ROWS = {"searches": 3_000_000, "impressions": 60_000_000}
_UNTIMED = "path like 'raw/impressions/untimed%'"
_LINKABLE = f"(input = 'searches' or {_UNTIMED}) and path not like '%/{ASIDE}%' and not is_lost"


@dataclass
class _File:
    path: str
    input: str
    rows: int
    sketch: str | None
    days: set[int] = field(default_factory=set)


def needs_linking(ledger: Ledger) -> bool:
    unlinked = f"select 1 from file where sketch is null and {_LINKABLE}"
    return bool(ledger.query(f"{unlinked} and exists (select 1 from file where {_UNTIMED}) limit 1"))


def link_impressions(ledger: Ledger, db: duckdb.DuckDBPyConnection) -> int:
    """Record the spans, and return how many new impressions have no stored search (fewer if search ids repeat)."""
    with ledger.transaction() as book:
        listed = book.execute(f"select path, input, rows, sketch from file where {_LINKABLE} order by number desc")
        files = {row[0]: _File(*row) for row in listed}
        for path, day in book.execute(f"select path, first_us / {DAY} from piece"):
            if path in files:
                files[path].days.add(day)

    def rows(group: list[_File]) -> str:
        stored = read_files(ledger.folder / file.path for file in group)
        return f"(select 'raw/{group[0].input}/' || parse_filename(filename) as path, * from {stored})"

    def of(input: str, is_new: bool) -> list[_File]:
        return [file for file in files.values() if file.input == input and (file.sketch is None) == is_new]

    def partners(new: list[_File], old: list[_File]) -> list[_File]:
        if not new or not old:
            return []
        samples = json.dumps([{"path": file.path, "ids": json.loads(file.sketch or "")} for file in old])
        sharing = f"""
            select distinct path
            from (select file.path, unnest(file.ids) as id
                  from unnest(from_json(?, '[{{"path": "varchar", "ids": ["ubigint"]}}]')) as t (file))
            where id in (select md5_number_lower(search_id) from (select distinct search_id from {rows(new)}))"""
        chosen = {path for (path,) in db.execute(sharing, [samples]).fetchall()}
        days = {
            day + step for file in [*new, *map(files.__getitem__, chosen)] for day in file.days for step in (-1, 0, 1)
        }
        room = _RECENT_ROWS[old[0].input]
        for file in old:
            if room > 0 or file.days & days:
                chosen.add(file.path)
            room -= file.rows
        return [file for file in old if file.path in chosen]

    new_searches, new_impressions = of("searches", True), of("impressions", True)
    pairs = [
        (new_impressions, new_searches + partners(new_impressions, of("searches", False))),
        (partners(new_searches, of("impressions", False)), new_searches),
    ]
    spans, sketches = [], []
    for impressions, searches in pairs:
        if impressions and searches:
            spans += db.execute(f"""
                select shown.path, has_zone, min(logged_us), max(logged_us), sum(shown.rows), served.path
                from (select path, search_id, count(*) as rows from {rows(impressions)} group by all) as shown
                join {rows(searches)} as served using (search_id)
                group by all""").fetchall()
    for new in filter(None, (new_searches, new_impressions)):
        sketches += db.execute(f"""
            select to_json(min(md5_number_lower(search_id), {_SKETCH_IDS})), path
            from (select distinct path, search_id from {rows(new)}) group by path""").fetchall()
    with ledger.transaction() as book:
        book.executemany("insert into piece values (?, ?, ?, ?, ?, 0, 0, '{}', ?)", spans)
        book.executemany("update file set sketch = ? where path = ?", sketches)
        book.execute("update counter set version = version + ?", [bool(spans)])
    linked: Counter[str] = Counter()
    for path, _, _, _, count, _ in spans:
        linked[path] += count
    return sum(max(file.rows - linked[file.path], 0) for file in new_impressions)
