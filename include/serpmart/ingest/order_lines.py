"""Finding lines of an order that would count as one, although a column that is not read tells them apart."""

import re
from collections import defaultdict

import duckdb
import pyarrow.compute as pc

from serpmart.config.inputs import Reading
from serpmart.ingest.blocks import Converted
from serpmart.ingest.content import TEXT, fold
from serpmart.ingest.layout import Layout, show_block

# Columns that say how a row travelled, not what was ordered. Names are compared in snake_case.
_OF_DELIVERY = re.compile(
    r"^[_@$]|^(|index|unnamed_0|row|row_number|uuid|ip|ip_address|host|hostname|server|file_name|source_file)$"
    r"|(^|_)(received?|ingest[a-z]*|loaded|synced|sent|retry|retries|attempts?|offset|partition|shard|kafka|kinesis"
    r"|timestamp|(message|msg|request|trace|span|insert|batch|delivery|log|load)_id|(re)?delivery_count)(_|$)"
)
_TIME = r"^(\d{4}[-/年]\d\d?[-/月]\d\d?.*|\d\d?:\d\d:\d\d.*|1[4-9]\d{8}(\d{3}){0,3}(\.\d+)?)$"
_SHOWN_COLUMNS = 3


class OrderLines:
    """The lines of a batch's orders, each with its whole row as JSON. Two lines may be in different blocks."""

    def __init__(self, db: duckdb.DuckDBPyConnection, reading: Reading) -> None:
        self._db = db
        self._ignored = {_steps(name) for name in reading.ignored_columns}
        self._read: dict[str, set[tuple[str, ...]]] = defaultdict(set)
        db.execute("""
            create or replace temp table order_lines (
                delivery_id varchar, fields_key bigint, logged_us bigint, row_json varchar)""")

    def add(self, converted: Converted, layout: Layout) -> None:
        events = converted.rows["events"]
        is_line = pc.or_(events["order_id"].is_valid(), events["revenue"].is_valid())
        if not (lines := events.filter(pc.and_(is_line, events["reason"].is_null()))):
            return
        for id in lines["delivery_id"].unique().to_pylist():
            self._read[id].update(_steps(".".join(path)) for _, paths in layout.sources for path in paths)
        show_block(self._db, converted.as_read(lines))
        show_block(self._db, lines.select(["row_id", "delivery_id", "fields_key", "logged_us"]), "lines")
        self._db.execute(f"""
            insert into order_lines
            select lines.delivery_id, min(fields_key), logged_us, {TEXT}
            from lines join ({converted.text_query}) using (row_id) group by row_id, 1, 3, 4""")

    def refusals(self) -> dict[str, str]:
        """For each delivery with such lines, why it is refused."""
        differing = self._db.execute(f"""
            with
                versions as (
                    select distinct delivery_id, fields_key, logged_us // 1000000 as second, row_json
                    from order_lines where json_valid(row_json)
                ),
                alike as (
                    select *, count(*) over (partition by delivery_id, fields_key, second) as copies
                    from versions qualify copies > 1
                ),
                cells as (
                    select delivery_id, fields_key, second, copies, fullkey, atom ->> '$' as cell
                    from alike, json_tree(row_json)
                )
            select distinct delivery_id, fullkey from cells
            where cell <> '' and not regexp_matches(cell, '{_TIME}')
            group by delivery_id, fields_key, second, copies, fullkey
            having count(distinct cell) > 1 or count(*) < copies""").fetchall()
        columns = defaultdict(set)
        for id, path in differing:
            name = re.sub(r'\[\d+\]|"', "", path.removeprefix("$."))
            if self._has_meaning(name, self._read[id] | self._ignored):
                columns[id].add(name[:60])
        return {id: _refusal(sorted(names)[:_SHOWN_COLUMNS]) for id, names in columns.items()}

    @staticmethod
    def _has_meaning(name: str, known: set[tuple[str, ...]]) -> bool:
        steps = _steps(name)
        words = re.sub(r"(?<=[a-z])(?=[A-Z])|[ .:-]+", "_", name.removeprefix("_source.")).lower()
        return not _OF_DELIVERY.search(words) and not any(steps[: len(path)] == path for path in known)


def _steps(name: str) -> tuple[str, ...]:
    return tuple(fold(step) for step in name.removeprefix("_source.").split(".") if step != "*")


def _refusal(names: list[str]) -> str:
    return (
        f"lines of an order are alike but for {', '.join(names)}, and would count as one. If they are separate lines, "
        f"map line_id to a column that tells them apart, as in inputs.events.columns: {{line_id: {names[0]}}}. "
        f"If they are copies of one line, set inputs.events.ignored_columns: [{', '.join(names)}]"
    )
