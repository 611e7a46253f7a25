"""The tables that go with judgments and runs: queries, weights, interactions and items."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import chain
from pathlib import Path
from typing import Any

import duckdb
import pyarrow as pa

from serpmart.base.errors import DataError
from serpmart.config.inputs import Reading
from serpmart.engines.sql import identifier
from serpmart.readers.content import FAULT, TEXT, Content, fold
from serpmart.readers.layout import register_block, select_text
from serpmart.readers.rankings.plain import unescaped
from serpmart.readers.rankings.tabular import frame_content
from serpmart.readers.reading import Wanted, explained, list_columns, locate, open_content


@dataclass(frozen=True)
class Columns:
    """For each column to read, the names that it may have in a file, the most likely first."""

    required: Mapping[str, Sequence[str]]
    optional: Mapping[str, Sequence[str]] = field(default_factory=dict)
    numbers: Sequence[str] = ()
    keep_others: bool = False


def read(
    db: duckdb.DuckDBPyConnection, source: Any, columns: Columns, store: Callable[[str, list[str]], object]
) -> None:
    """Call `store` with a query of text columns, which it may run once, and the names of those that the file has.

    An optional column that the file lacks is NULL. To refuse a row, `store` calls SQL's `error` with the cause.
    """
    spellings = {**columns.required, **columns.optional}
    with explained():
        if isinstance(source, Path):
            known = [spelling for names in spellings.values() for spelling in names]
            content = open_content(db, source, Wanted(optional=known), Reading(), all_keys=True, one_of=known)
        else:
            content = source if isinstance(source, Content) else frame_content(source)
        found = _find(content, spellings)
        if content.names and (missing := [names[0] for name, names in columns.required.items() if name not in found]):
            raise DataError(f"it has no column {', nor '.join(missing)}. {list_columns(content, found.values())}")
        blocks = (rows for rows in content.blocks() if rows.num_rows)
        if (first := next(blocks, None)) is None:
            raise DataError("it has no rows")
        wanted = Wanted(required=list(found), numbers=columns.numbers, paths=found)
        layout = locate(content, wanted, Reading(), keep_others=columns.keep_others)
        names = [name for name, _ in layout.sources if name not in (FAULT, TEXT)]
        text = unescaped if content.is_delimited else str
        cells = [f"{text(identifier(name))} as {identifier(name)}" for name in names]
        cells += [f"cast(null as varchar) as {name}" for name in columns.optional if name not in names]
        batches = (batch for rows in chain([first], blocks) for batch in rows.to_batches())
        register_block(db, pa.RecordBatchReader.from_batches(first.schema, batches))
        is_whole = f"if({FAULT} is null, true, error('in one row, ' || {FAULT}))"
        try:
            store(f"select {', '.join(cells)} from ({select_text(db, layout)}) where {is_whole}", names)
        except duckdb.InvalidInputException as error:
            raise DataError(re.sub(r"^.*?Error: |\n.*", "", str(error), flags=re.DOTALL)) from None
        finally:
            db.unregister("block")


def _find(content: Content, spellings: Mapping[str, Sequence[str]]) -> dict[str, str]:
    present = set(map(fold, content.names))
    matches = {name: [one for one in names if fold(one) in present] for name, names in spellings.items()}
    return {name: found[0] for name, found in matches.items() if found}
