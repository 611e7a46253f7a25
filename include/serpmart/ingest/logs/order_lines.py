"""Finding lines of an order that would count as one, although a column that is not read tells them apart.

Each stored order line keeps a digest of its unread cells, so a line that comes in a later file is compared with it too.
"""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc

from serpmart.base.days import DAY, SECOND
from serpmart.config import Settings
from serpmart.engines.duck import DuckEngine
from serpmart.engines.sql import is_in, literal
from serpmart.ingest.deliveries import Delivery
from serpmart.ingest.inbox import is_fetch
from serpmart.ingest.logs import ubi
from serpmart.ingest.logs.blocks import Converted
from serpmart.ingest.logs.folders import SELECTS, Folder
from serpmart.readers.content import TEXT, fold
from serpmart.readers.layout import Layout, fetch_block, register_block
from serpmart.storage.raw import LOG_TABLES
from serpmart.storage.raw_store import Change, of_input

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


class OrderLines:
    """The order lines of a batch of one folder's files."""

    def __init__(self, change: Change, folder: Folder, settings: Settings) -> None:
        self._change, self._db, self._folder = change, change.db, folder
        self._types = [name for name, kind in settings.events.by_type().items() if kind in ("conversion", "refund")]
        placeholders = [id.lower() for id in settings.definitions.placeholder_ids]
        self._has_order = f"order_id is not null and not {is_in('lower(order_id)', placeholders)}"
        self._repeat_us = int(settings.definitions.order_repeat_days * DAY)
        self._has_unread_cells = False

    def with_unread_cells(self, converted: Converted, layout: Layout) -> pa.Table:
        """Return a block's events, with `unread_cells` filled for its order lines."""
        events = converted.rows["events"]
        is_line = pc.is_in(events["type"], pa.array(self._types, pa.string()))
        if not (lines := events.filter(pc.and_(is_line, events["reason"].is_null()))):
            return events
        register_block(self._db, converted.as_read(lines))
        rows = fetch_block(self._db, f"select row_id, {TEXT} from ({converted.text_query}) where json_valid({TEXT})")
        register_block(self._db, rows, "lines")
        read = {_steps(".".join(path)) for _, paths in layout.sources for path in paths}
        keys = self._db.sql(f"select distinct unnest(json_keys({TEXT})) from lines").fetchall()
        partly_read = {"source", *(steps[0] for steps in read if steps[1:])}
        if not any(fold(key) in partly_read or self._may_tell_apart(key, read) for (key,) in keys):
            return events
        name = """regexp_replace(replace(fullkey, '"', ''), '^[$][.](_source[.])?', '')"""
        cells = f"""
            select row_id, {name} as name, coalesce(atom ->> '$', '') as cell from lines, json_tree({TEXT})
            where type not in ('OBJECT', 'ARRAY')"""
        register_block(self._db, found := fetch_block(self._db, cells), "cells")
        unread = [name for name in found["name"].unique().to_pylist() if self._may_tell_apart(name, read)]
        digests = f"""
            select row_id, cast(json_group_object(name, if(cell = '', '', left(md5(cell), 8))) as varchar) as digests
            from cells where {is_in("name", unread)} and not regexp_matches(cell, {literal(_TIME)}) group by row_id"""
        found = fetch_block(self._db, digests)
        self._has_unread_cells |= bool(found)
        filled = found["digests"].take(pc.index_in(events["row_id"], found["row_id"].combine_chunks()))
        return events.set_column(events.column_names.index("unread_cells"), "unread_cells", filled)

    def judge(self, deliveries: Collection[Delivery]) -> None:
        """Refuse, or warn of, the new deliveries that have such lines: within one file first, then between files."""
        if not self._has_unread_cells:
            return
        new = {delivery.id: delivery for delivery in deliveries}
        self._load(new)
        names = dict(self._change.ledger.query(f"select id, name from delivery where {self._is_loaded()}"))
        names |= {id: delivery.file.name for id, delivery in new.items()}
        for is_one_file in (True, False):
            refused = [id for id, delivery in new.items() if delivery.refusal]
            self._db.execute(f"delete from order_lines where {is_in('delivery_id', refused)}")
            columns: dict[tuple[str, bool], set[str]] = defaultdict(set)
            others: dict[tuple[str, bool], set[str]] = defaultdict(set)
            for ids, name, is_of_item, are_separate in self._differences(is_one_file):
                # A later version of a file may update a column such as an order's status. A fetch replaces the last.
                name_of_file, *other_names = {names[id] for id in ids}
                if is_one_file or other_names or (len(ids) > 1 and is_of_item and not is_fetch(name_of_file)):
                    for id in new.keys() & ids:
                        columns[id, are_separate].add(name)
                        others[id, are_separate].update(names[other] for other in ids if other != id)
            for (id, are_separate), found in sorted(columns.items()):
                message = self._message(sorted(found)[:_SHOWN_COLUMNS], min(others[id, are_separate], default=None))
                if are_separate:
                    new[id].refusal = message
                else:
                    new[id].warnings.append(message)

    def _may_tell_apart(self, name: str, read: Collection[tuple[str, ...]]) -> bool:
        steps, words = _steps(_without_indexes(name)), _words(name)
        descriptive = ubi.DESCRIPTIVE if self._folder.name == "ubi" else ()
        ignored = map(_steps, (*self._folder.reading.ignored_columns, *descriptive))
        return not (steps in read or _OF_DELIVERY.search(words) or any(steps[: len(path)] == path for path in ignored))

    def _load(self, new: Collection[str]) -> None:
        """Fill the table `order_lines` with the new lines, and the stored ones that they may repeat."""
        engine = DuckEngine(self._db)

        def lines(files: Collection[Path]) -> str:
            return f"""
                select distinct delivery_id, fields_key, logged_us, user_id, unread_cells,
                    if({self._has_order}, hash(type, order_id, item_id, line_id, quantity, revenue), hash(fields_key))
                        as line_key
                from ({engine.scan(LOG_TABLES["events"], list(files))})
                where {is_in("type", self._types)} and ({self._has_order} or event_id is not null)"""

        self._db.execute(f"create or replace temp table order_lines as {lines(of_input(self._change.added, 'events'))}")
        [(first, last)] = self._db.sql("select min(logged_us), max(logged_us) from order_lines").fetchall()
        if first is None:
            return
        snapshot, reach = self._change.ledger.snapshot(), self._repeat_us + DAY  # the day is for times without a zone
        near = {
            span.path
            for span in snapshot.pieces
            if span.input == "events" and first - reach <= span.last_us and span.first_us <= last + reach
        }
        self._db.execute(f"""
            insert into order_lines from ({lines(near.intersection(self._change.ledger.files("events")))})
            where not {is_in("delivery_id", new)} and line_key in (select line_key from order_lines)""")

    def _is_loaded(self) -> str:
        return is_in("id", [id for (id,) in self._db.sql("select distinct delivery_id from order_lines").fetchall()])

    def _differences(self, is_one_file: bool) -> Iterator[tuple[list[str], str, bool, bool]]:
        """Yield the deliveries, a column in which their lines differ, whether it is of the item, and whether the lines
        are probably separate.

        Files may have different columns, so a column that a line lacks is a difference only within one file.
        """
        line = "line_key, delivery_id" if is_one_file else "line_key"
        found = self._db.sql(f"""
            with
                -- Two accounts can have the same order id.
                owned as (
                    select *, hash({line}, if(min(user_id) over of_key < max(user_id) over of_key, user_id, '')) as line
                    from order_lines window of_key as (partition by {line})
                ),
                alike as (
                    select *, logged_us - min(logged_us) over of_line as later_us, later_us // {SECOND} as second
                    from owned window of_line as (partition by line) qualify count(*) over of_line > 1
                ),
                counted as (
                    select *, count(*) over (partition by line, fields_key, second) as copies,
                        unnest(map_entries(cast(cast(unread_cells as json) as map(varchar, varchar)))) as entry
                    from alike where later_us <= {self._repeat_us}
                ),
                cells as materialized (
                    select *, entry.key as name, entry.value as cell,
                        regexp_replace(lower(name), '[ _-]', '', 'g') as folded
                    from counted
                ),
                values_seen as (
                    select line, folded, cell, min(name) as name, min(later_us) as later_us, list(delivery_id) as ids
                    from cells group by line, folded, cell
                )
            select list(distinct delivery_id), min(name), 0 from cells
            group by line, fields_key, second, copies, folded
            having count(distinct cell) > 1 or {is_one_file} and count(*) < copies and max(cell) <> ''
            union
            select list_distinct(flatten(list(ids) over of_column)), name, later_us from values_seen
            window of_column as (partition by line, folded)
            qualify later_us >= {SECOND} and cell <> '' and ({is_one_file} or count(*) over of_column > 1)""")
        for ids, name, later_us in found.fetchall():
            is_of_item = bool(_OF_ITEM.search(_words(name)))
            if is_of_item or not (later_us and _OF_PAGE.search(_words(name))):
                yield ids, _without_indexes(name)[:60], is_of_item, is_of_item or later_us < _CHECKOUT_US

    def _message(self, names: list[str], other_file: str | None) -> str:
        listed, section = ", ".join(names), f"inputs.{self._folder.name}"
        if self._folder.selects:
            apart = f"select {names[0]} as line_id in {SELECTS}/{self._folder.name}/events.sql"
            copies = "leave such columns out of the SELECT"
        else:
            apart = f"set {section}.columns: {{line_id: {names[0]}}}"
            copies = f"set {section}.ignored_columns: [{listed}]"
        where = f", here and in inbox/{other_file}," if other_file else ""
        return (
            f"lines of an order{where} are alike but for {listed}, and would count as one. "
            f"If they are separate lines, {apart}. If they are copies of one line, {copies}"
        )


def _without_indexes(name: str) -> str:
    return re.sub(r"\[\d+\]", "", name)


def _words(name: str) -> str:
    return re.sub(r"(?<=[a-z])(?=[A-Z])|[ .:-]+", "_", _without_indexes(name)).lower()


def _steps(name: str) -> tuple[str, ...]:
    return tuple(fold(step) for step in name.removeprefix("_source.").split(".") if step != "*")
