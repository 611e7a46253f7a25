"""Reading deliveries into raw rows and rejects. Rows of many small files share one query."""

from collections import defaultdict, deque
from collections.abc import Iterable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack, closing
from dataclasses import dataclass

import duckdb
import numpy as np
import pyarrow as pa

from serpmart.base.errors import DataError
from serpmart.ingest.deliveries import Delivery
from serpmart.ingest.logs.blocks import Converted, convert
from serpmart.ingest.logs.contents import Contents
from serpmart.ingest.logs.folders import Folder
from serpmart.ingest.logs.order_lines import OrderLines
from serpmart.readers.content import TEXT, Content
from serpmart.readers.layout import Layout, fetch_block, register_block
from serpmart.readers.reading import explained, locate
from serpmart.storage.ledger import REJECTS
from serpmart.storage.raw_store import Change
from serpmart.storage.writer import DayWriter
from serpmart.workspace import Workspace

_QUERY_BYTES = 48_000_000
# What a query holds for a row besides its text. It is most of the memory where rows are short, as impressions are.
_ROW_BYTES = 200
# Planning and checking a block use one core. A second block keeps the other cores busy.
_BLOCKS_AT_ONCE = 2
_MAX_ROW_TEXT = 20_000
_DAMAGE = (duckdb.ConversionException, duckdb.InvalidInputException, duckdb.NotImplementedException)
_Blocks = list[tuple[Delivery, pa.Table]]


@dataclass(frozen=True)
class _Route:
    """Blocks with the same route take the same query."""

    input: str  # or "ubi"
    layout: Layout
    schema: pa.Schema


class Batch:
    """Deliveries of one folder. Reading sets each one's counts, and its `refusal` if it can't be read."""

    def __init__(self, workspace: Workspace, change: Change, folder: Folder, first_row_id: int) -> None:
        self._workspace, self._db, self._folder = workspace, change.db, folder
        self._cleanup = ExitStack()
        self._writer = self._cleanup.enter_context(closing(DayWriter(change)))
        self.next_row_id = first_row_id
        self.filled: set[str] = set()  # the columns in which some row has a value
        self._order_lines = OrderLines(change, folder, workspace.settings)
        self._contents = self._cleanup.enter_context(Contents(workspace, self._db, folder))
        self._deliveries: dict[str, Delivery] = {}
        self._waiting: dict[_Route, _Blocks] = defaultdict(list)
        self._waiting_bytes = 0
        self._threads = ThreadPoolExecutor(_BLOCKS_AT_ONCE)
        self._converting: deque[tuple[_Route, _Blocks, Future[Converted]]] = deque()
        self._typical_times: dict[str, tuple[int, bool]] = {}

    def read(self, deliveries: Iterable[Delivery]) -> None:
        with self._cleanup, self._threads:
            for delivery in deliveries:
                self._deliveries[delivery.id] = delivery
                try:
                    for member in delivery.members:
                        with explained(member):
                            for input, content in self._contents.of(member, delivery.file.name):
                                self._add(delivery, input, content)
                except DataError as error:
                    delivery.refusal = str(error)
            self._flush(leaving=0)
        self._order_lines.judge(self._deliveries.values())

    def _add(self, delivery: Delivery, input: str, content: Content) -> None:
        self._contents.require_columns(input, content)
        layout = locate(content, self._folder.wanted(input), self._folder.row_reading)
        for rows in content.blocks():
            self._waiting[_Route(input, layout, rows.schema)].append((delivery, rows))
            self._waiting_bytes += rows.nbytes + _ROW_BYTES * len(rows)
            if self._waiting_bytes > _QUERY_BYTES:
                self._flush(leaving=_BLOCKS_AT_ONCE)

    def _flush(self, leaving: int) -> None:
        for route, blocks in self._waiting.items():
            self._start(route, blocks)
        self._waiting.clear()
        self._waiting_bytes = 0
        while len(self._converting) > leaving:
            self._finish(*self._converting.popleft())

    def _start(self, route: _Route, blocks: _Blocks) -> None:
        block = pa.concat_tables(
            rows.append_column("delivery_id", pa.repeat(delivery.id, len(rows))) for delivery, rows in blocks
        )
        block = self._numbered(block)
        work = self._threads.submit(
            convert, self._db.cursor(), block, route.input, route.layout, self._folder, self._workspace.settings.inputs
        )
        self._converting.append((route, blocks, work))

    def _finish(self, route: _Route, blocks: _Blocks, work: Future[Converted]) -> None:
        """Store converted blocks. If their query failed, try each half, to find the delivery that is damaged."""
        try:
            self._store(work.result(), route.layout)
        except _DAMAGE as error:
            if len(blocks) == 1:
                blocks[0][0].refusal = f"it can't be read ({type(error).__name__})"  # its text may quote a row
                return
            self._start(route, blocks[: len(blocks) // 2])
            self._start(route, blocks[len(blocks) // 2 :])

    def _store(self, converted: Converted, layout: Layout) -> None:
        for input, rows in converted.rows.items():
            texts = converted.texts[input]
            self.filled.update(name for name in texts.column_names if texts[name].null_count < len(texts))
            self._count(rows)
        if "events" in converted.rows:
            converted.rows["events"] = self._order_lines.with_unread_cells(converted, layout)
        for input, rows in converted.rows.items():
            if rows["reason"].null_count < len(rows):
                rejected = rows.filter(rows["reason"].is_valid())
                register_block(self._db, converted.as_read(rejected))
                self._reject(input, rejected, converted.text_query)
                rows = rows.filter(rows["reason"].is_null())
            self._count_unreadable(input, rows)
            if len(converted.rows[input]) > len(converted.texts[input]):
                rows = self._numbered(rows.sort_by("row_id").drop_columns("row_id")).select(rows.column_names)
            self._writer.write(input, rows.drop_columns("reason"))

    def _numbered(self, rows: pa.Table) -> pa.Table:
        self.next_row_id += len(rows)
        return rows.append_column("row_id", pa.array(np.arange(self.next_row_id - len(rows), self.next_row_id)))

    def _count(self, rows: pa.Table) -> None:
        register_block(self._db, rows.select(["delivery_id", "reason", "logged_us", "has_zone"]))
        counts = "select delivery_id, reason, has_zone, count(*), quantile_disc(logged_us, 0.5) from block group by all"
        for id, reason, has_zone, count, middle in self._db.execute(f"{counts} order by 4 desc, 2, 3").fetchall():
            self._deliveries[id].rows_read += count
            if reason:
                self._deliveries[id].reasons[reason] += count
            if middle:
                self._typical_times.setdefault(id, (middle, has_zone))

    def _count_unreadable(self, input: str, rows: pa.Table) -> None:
        if "unreadable" in rows.column_names and rows["unreadable"].null_count < len(rows):
            register_block(self._db, rows.select(["delivery_id", "unreadable"]))
            counts = "select id, name, count(*) from (select delivery_id as id, unnest(unreadable) as name from block)"
            for id, name, count in self._db.execute(f"{counts} group by all").fetchall():
                self._deliveries[id].unreadable[f"{input}.{name}"] += count

    def _reject(self, input: str, rows: pa.Table, texts: str) -> None:
        """Store rejected rows, with their text from `block`. A row without a time gets its file's median time."""
        ids = rows["delivery_id"].unique().to_pylist()
        times = [self._typical_times.get(id, (None, True)) for id in ids]
        files = {
            "delivery_id": ids,
            "file": [self._deliveries[id].file.name for id in ids],
            "typical_us": pa.array([us for us, _ in times], pa.int64()),
            "typical_zone": [has_zone for _, has_zone in times],
        }
        register_block(self._db, pa.table(files), "files")
        register_block(self._db, rows.select(["row_id", "delivery_id", "logged_us", "has_zone", "reason"]), "reasons")
        query = f"""
            select
                delivery_id, file, '{input}' as input, coalesce(logged_us, typical_us) as logged_us,
                if(logged_us is null, typical_zone, has_zone) as has_zone, reason, {TEXT}[:{_MAX_ROW_TEXT}] as row_text
            from reasons join files using (delivery_id) join (select row_id, {TEXT} from ({texts})) using (row_id)"""
        self._writer.write(REJECTS, fetch_block(self._db, query))
