"""Converting one block of a log to raw rows. Blocks are independent, so several are converted at once."""

from dataclasses import dataclass

import duckdb
import pyarrow as pa
import pyarrow.compute as pc

from serpmart.config.inputs import Inputs, Reading, UbiReading
from serpmart.ingest.logs import ubi
from serpmart.ingest.logs.conversion import raw_rows
from serpmart.ingest.logs.event_cells import currency_apart, one_row_an_item
from serpmart.ingest.logs.folders import Folder
from serpmart.readers.content import fold
from serpmart.readers.layout import Layout, fetch_block, fetch_cells, register_block, select_text

_CARRIED = "row_id, delivery_id,"


@dataclass(frozen=True)
class Converted:
    block: pa.Table
    text_query: str  # the columns of text of a registered `block`
    # For each input that the block has rows of: its columns of text, and its raw rows with a `reason` for each reject.
    texts: dict[str, pa.Table]
    rows: dict[str, pa.Table]

    def as_read(self, rows: pa.Table) -> pa.Table:
        """The rows of the block that gave these raw rows."""
        return self.block.take(pc.subtract(rows["row_id"].unique(), self.block["row_id"][0]))


def convert(
    db: duckdb.DuckDBPyConnection, block: pa.Table, input: str, layout: Layout, folder: Folder, inputs: Inputs
) -> Converted:
    """Convert a block that has row_id and delivery_id, and close the connection."""
    with db:
        register_block(db, block)
        text_query = select_text(db, layout, _CARRIED)
        by_input = _by_input(db, input, fetch_cells(db, layout, _CARRIED), folder.row_reading)
        texts = {name: cells for name, cells in by_input.items() if cells}
        rows = {name: _typed(db, name, cells, folder, inputs) for name, cells in texts.items()}
    return Converted(block, text_query, texts, rows)


def _by_input(db: duckdb.DuckDBPyConnection, input: str, cells: pa.Table, reading: Reading) -> dict[str, pa.Table]:
    """Return each input's cells, with position_base and position_group. A block of UBI may hold several inputs."""
    if isinstance(reading, UbiReading):
        register_block(db, cells, "ubi")
        return {input: fetch_block(db, query) for input, query in ubi.sources("from ubi", reading).items()}
    cells = cells.append_column("position_base", pa.repeat(getattr(reading, "position_base", 1), len(cells)))
    return {input: cells.append_column("position_group", pa.nulls(len(cells), pa.string()))}


def _typed(db: duckdb.DuckDBPyConnection, input: str, texts: pa.Table, folder: Folder, inputs: Inputs) -> pa.Table:
    log, reading = folder.log(input), folder.row_reading
    ignored = set(map(fold, reading.ignored_columns))
    for name in (field.name for field in log.fields):
        if name in texts.column_names and fold(reading.columns.get(name, name)) in ignored:
            texts = texts.drop_columns(name)
        if name not in texts.column_names:
            texts = texts.append_column(name, pa.nulls(len(texts), pa.string()))
    cells = currency_apart(db, one_row_an_item(db, texts)) if input == "events" else texts
    rows = raw_rows(db, log, cells, folder, inputs)
    if len(rows) == len(texts) or rows["reason"].null_count == len(rows):
        return rows
    # A row that became several is stored whole or rejected once.
    register_block(db, rows, "items")
    of_row = "over (partition by row_id order by reason nulls last)"
    return fetch_block(db, f"from items qualify first_value(reason) {of_row} is null or row_number() {of_row} = 1")
