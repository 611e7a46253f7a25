"""Finding lines of an order that would count as one, although a column that is not read tells them apart."""

import re
from collections import defaultdict
from collections.abc import Iterator

import duckdb
import pyarrow as pa
import pyarrow.compute as pc

from serpmart.config import Settings
from serpmart.engines.sql import is_in
from serpmart.ingest.logs import ubi
from serpmart.ingest.logs.blocks import Converted
from serpmart.ingest.logs.folders import Folder
from serpmart.readers.content import TEXT, fold
from serpmart.readers.layout import Layout, register_block

# Columns that describe how a row was delivered, not what was ordered. Names are compared in snake_case.
_OF_DELIVERY = re.compile(
    r"^[_@$]|^(|index|unnamed_0|row|row_number|uuid|ip|ip_address|host|hostname|server|file_name|source_file)$"
    r"|(^|_)(received?|ingest[a-z]*|loaded|synced|sent|retry|retries|attempts?|offset|partition|shard|kafka|kinesis"
    r"|timestamp|(message|msg|request|trace|span|insert|batch|delivery|log|load)_id|(re)?delivery_count)(_|$)"
)
# Columns that may differ when a receipt is loaded again.
_OF_PAGE = re.compile(
    r"^id$|(^|_)(page|screen|window|viewport|batch|session|browser|agent|device|url|referr?er|time|ms|depth)(_|$)"
)
# Columns that never differ when a receipt is loaded again.
_OF_ITEM = re.compile(
    r"(^|_)(?<!page_)(?<!screen_)(?<!window_)(?<!viewport_)(?<!batch_)"
    r"(size|colou?r(?!_depth)|sku|options?|(item|product)_variant|variant_id|line)(_|$)|サイズ|カラー|色|明細"
)
_TIME = r"^(\d{4}[-/年]\d\d?[-/月]\d\d?.*|\d\d?:\d\d:\d\d.*|1[4-9]\d{8}(\d{3}){0,3}(\.\d+)?)$"
_SHOWN_COLUMNS = 3
# Lines that are closer than this are probably of one checkout, whichever column differs.
_CHECKOUT_US = 10_000_000

# For each delivery, the columns that differ between copies in one second, and those with a new value in a later one.
# `later_us` is how long after the line's first copy that value came.
_DIFFERING = f"""
    with
        alike as materialized (
            select *, logged_us // 1000000 as second,
                count(*) over (partition by delivery_id, fields_key, logged_us // 1000000) as copies,
                min(logged_us) over of_line as first_us
            from (select distinct * from order_lines)
            window of_line as (partition by delivery_id, line_key)
            qualify count(*) over of_line > 1
        ),
        cells as materialized (
            select delivery_id, line_key, fields_key, second, copies, logged_us - first_us as later_us, fullkey,
                atom ->> '$' as cell
            from (from alike where json_valid(row_json)), json_tree(row_json)
            where cell <> '' and not regexp_matches(cell, '{_TIME}')
        )
    select delivery_id, fullkey, 0 as later_us from cells
    group by delivery_id, fields_key, second, copies, fullkey having count(distinct cell) > 1 or count(*) < copies
    union
    select delivery_id, fullkey, min(later_us) from cells
    group by delivery_id, line_key, fullkey, cell having min(later_us) >= 1000000"""


class OrderLines:
    """The lines of a batch's orders, each with its whole row as JSON. Two lines may be in different blocks."""

    def __init__(self, db: duckdb.DuckDBPyConnection, folder: Folder, settings: Settings) -> None:
        self._db, self._folder = db, folder
        self._types = [name for name, kind in settings.events.by_type().items() if kind in ("conversion", "refund")]
        self._placeholders = [id.lower() for id in settings.definitions.placeholder_ids]
        self._read: dict[str, set[tuple[str, ...]]] = defaultdict(set)
        db.execute("""
            create or replace temp table order_lines (
                delivery_id varchar, line_key ubigint, fields_key bigint, logged_us bigint, row_json varchar)""")

    def add(self, converted: Converted, layout: Layout) -> None:
        events = converted.rows["events"]
        is_line = pc.is_in(events["type"], pa.array(self._types, pa.string()))
        if not (lines := events.filter(pc.and_(is_line, events["reason"].is_null()))):
            return
        for id in lines["delivery_id"].unique().to_pylist():
            self._read[id].update(_steps(".".join(path)) for _, paths in layout.sources for path in paths)
        register_block(self._db, converted.as_read(lines))
        register_block(self._db, lines, "lines")
        has_order = f"order_id is not null and not {is_in('lower(order_id)', self._placeholders)}"
        line = f"""if({has_order}, hash(type, order_id, item_id, line_id, quantity, revenue),
            hash(fields_key, logged_us // 1000000))"""
        self._db.execute(f"""
            insert into order_lines
            select delivery_id, line_key, fields_key, logged_us, {TEXT}
            from (
                select row_id, delivery_id, min({line}) as line_key, min(fields_key) as fields_key, logged_us
                from lines where {has_order} or event_id is not null group by all
            )
            join (select row_id, {TEXT} from ({converted.text_query})) using (row_id)""")

    def find(self) -> Iterator[tuple[str, str, bool]]:
        """Yield each delivery that has such lines, a message, and whether the lines are probably separate."""
        columns = defaultdict(set)
        for id, path, later_us in self._db.execute(_DIFFERING).fetchall():
            name = re.sub(r'\[\d+\]|"', "", path.removeprefix("$.")).removeprefix("_source.")
            words = re.sub(r"(?<=[a-z])(?=[A-Z])|[ .:-]+", "_", name).lower()
            is_of_item = bool(_OF_ITEM.search(words))
            is_of_reload = later_us and not is_of_item and _OF_PAGE.search(words)
            if not (is_of_reload or _OF_DELIVERY.search(words) or self._is_known(id, _steps(name))):
                columns[id, is_of_item or later_us < _CHECKOUT_US].add(name[:60])
        for (id, are_separate), names in sorted(columns.items()):
            yield id, self._message(sorted(names)[:_SHOWN_COLUMNS]), are_separate

    def _is_known(self, delivery: str, steps: tuple[str, ...]) -> bool:
        descriptive = ubi.DESCRIPTIVE if self._folder.name == "ubi" else ()
        ignored = map(_steps, (*self._folder.reading.ignored_columns, *descriptive))
        return steps in self._read[delivery] or any(steps[: len(path)] == path for path in ignored)

    def _message(self, names: list[str]) -> str:
        listed, section = ", ".join(names), f"inputs.{self._folder.name}"
        if self._folder.selects:
            apart, copies = f"select {names[0]} as line_id", "leave such columns out of the SELECT"
        else:
            apart = f"set {section}.columns: {{line_id: {names[0]}}}"
            copies = f"set {section}.ignored_columns: [{listed}]"
        return (
            f"lines of an order are alike but for {listed}, and would count as one. "
            f"If they are separate lines, {apart}. If they are copies of one line, {copies}"
        )


def _steps(name: str) -> tuple[str, ...]:
    return tuple(fold(step) for step in name.removeprefix("_source.").split(".") if step != "*")
