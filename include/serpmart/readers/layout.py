"""The SQL that takes named columns of text from a block of rows."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from typing import cast

import duckdb
import pyarrow as pa
import pyarrow.compute as pc
from duckdb.sqltypes import DuckDBPyType

from serpmart.engines.sql import identifier, literal
from serpmart.readers.content import FAULT, TEXT
from serpmart.readers.parse import CLEAN_ID

_BATCH_ROWS = 10_240


@dataclass(frozen=True)
class Layout:
    """Where the wanted columns are in a file's blocks. Files with equal layouts can be read in one query."""

    names: tuple[str, ...]  # the columns of a table; none for JSON
    sources: tuple[tuple[str, tuple[tuple[str, ...], ...]], ...]  # each wanted name's paths, tried in order
    is_json: bool
    comma_numbers: tuple[str, ...] = ()
    lists: tuple[str, ...] = ()


class _Stream:
    """Passes a table to DuckDB as a stream. Otherwise DuckDB uses pyarrow.dataset, which is slow to start."""

    def __init__(self, rows: pa.Table | pa.RecordBatchReader) -> None:
        self._rows = rows

    def __arrow_c_stream__(self, requested_schema: object = None) -> object:
        return self._rows.__arrow_c_stream__(requested_schema)

    def __arrow_c_schema__(self) -> object:
        return self._rows.schema.__arrow_c_schema__()


def register_block(db: duckdb.DuckDBPyConnection, rows: pa.Table | pa.RecordBatchReader, name: str = "block") -> None:
    db.register(name, _Stream(rows))


def fetch_block(db: duckdb.DuckDBPyConnection, query: str) -> pa.Table:
    """Return a query's rows in small batches, so that the next query can divide them among its threads."""
    return db.sql(query).to_arrow_table(_BATCH_ROWS)


def select_text(db: duckdb.DuckDBPyConnection, layout: Layout, carried: str = "") -> str:
    """The query that takes the layout's columns, FAULT and TEXT from the registered `block`.

    `carried` lists more columns to select, with a trailing comma.
    """
    return _from_json(layout, carried) if layout.is_json else _from_table(db, layout, carried)


def fetch_cells(db: duckdb.DuckDBPyConnection, layout: Layout, carried: str) -> pa.Table:
    """Return the rows of `select_text` without TEXT, and with JSON's arrays as lists if that gives the same ids.

    That saves parsing each array twice. If a cell is not an array, or has a number such as 7.0, all are left as text.
    """
    if layout.is_json and layout.lists:
        rows = fetch_block(db, f"select * exclude ({TEXT}) from ({_from_json(layout, carried, layout.lists)})")
        ids = pc.list_flatten(rows["_unchecked"])
        ids = ids.filter(pc.invert(pc.ascii_is_decimal(ids)))
        if pc.all(pc.match_substring_regex(ids, f"^{CLEAN_ID}$"), min_count=0).as_py():
            return rows.drop_columns("_unchecked")
    return fetch_block(db, f"select * exclude ({TEXT}) from ({select_text(db, layout, carried)})")


def _json_path(steps: Sequence[str]) -> str:
    quoted = (step.replace("\\", "\\\\").replace('"', '\\"') for step in steps)
    return literal("$" + "".join(f"[{step}]" if step == "*" else f'."{step}"' for step in quoted))


def _nested(document: str, steps: Sequence[str]) -> str:
    if "*" not in steps:
        return f"try(json_extract_string({document}, {_json_path(steps)}))"
    listed = f"try(cast(to_json(json_extract_string({document}, {_json_path(steps)})) as varchar))"
    return f"case when {_nested(document, steps[: steps.index('*')])} is not null then {listed} end"


def _unchecked_ids(key: str) -> str:
    """The ids of an array that may hold more than strings. A value that is not an array gives one empty id."""
    ids = f"_values.{identifier(key)}"
    return f"""case when {ids} is null then if({_nested("_line", [key])} is null, null, [''])
        when len({ids}) > 0 and json_valid({ids}[1]) is not false then {ids} end"""


def _from_json(layout: Layout, carried: str, lists: Sequence[str] = ()) -> str:
    keys = sorted({path[0] for _, paths in layout.sources for path in paths}) or ["none"]
    arrays = [paths[0][0] for name, paths in layout.sources if name in lists]

    def value(path: tuple[str, ...]) -> str:
        top = f"_values.{identifier(path[0])}" if arrays else f"_values[{keys.index(path[0]) + 1}]"
        return _nested(top, path[1:]) if path[1:] else top

    columns = "".join(
        f"coalesce({', '.join(map(value, paths))}) as {identifier(name)}, " for name, paths in layout.sources
    )
    # Files joined with `cat` keep their byte order marks, and hand-made ones a comma after each line.
    tidied = f"""case when prefix({TEXT}, '{{') and suffix({TEXT}, '}}' || chr(10)) then {TEXT}
        else trim({TEXT}, chr(65279) || e', \\t\\r\\n' || chr(26)) end"""
    if arrays:
        types = {key: ["varchar"] if key in arrays else "varchar" for key in keys}
        values = f"from_json(_line, {literal(json.dumps(types))})"
        columns += f"list_concat({', '.join(map(_unchecked_ids, arrays))}, []) as _unchecked, "
    else:
        values = f"json_extract_string(_line, [{', '.join(_json_path([key]) for key in keys)}])"
    return f"""
        select {carried} {columns}
            coalesce({FAULT}, case when _values is null or not prefix(_line, '{{') then 'not a JSON object' end)
                as {FAULT},
            rtrim({TEXT}, e'\\r\\n') as {TEXT}
        from (
            select *, try({values}) as _values
            from (select *, {tidied} as _line from block)
            where not regexp_full_match({TEXT}, '[\\s\\x1a]*')
        )"""


def _from_table(db: duckdb.DuckDBPyConnection, layout: Layout, carried: str) -> str:
    types = db.sql("from block").types

    def value(name: str, paths: tuple[tuple[str, ...], ...]) -> str:
        if not paths:
            return "cast(null as varchar)"
        index = layout.names.index(paths[0][0])
        if steps := paths[0][1:]:
            return _nested(_as_text(f"c{index}", types[index]), steps)
        if name in layout.lists and str(types[index]) == "VARCHAR[]":
            return f"c{index}"
        if name in layout.comma_numbers:
            return f"if(prefix(c{index}, '['), c{index}, translate(c{index}, ',.', '.,'))"
        return _as_text(f"c{index}", types[index])

    columns = "".join(f"{value(name, paths)} as {identifier(name)}, " for name, paths in layout.sources)
    cells = [f"c{n}" for n in range(len(layout.names))]
    filled = [
        f"{c} is not null" + f" and trim({c}, ' \x1a') <> ''" * (t.id == "varchar")
        for c, t in zip(cells, types, strict=False)
    ]
    # Files joined with `cat` repeat their header.
    differs = [
        f"ltrim(cast({c} as varchar), chr(65279)) is distinct from {literal(name or None)}"
        for c, name in zip(cells, layout.names, strict=True)
    ]
    # Most rows are known by their first cell, without trimming it.
    is_plain = (
        f"ascii(c0) > 32 and not suffix(c0, {literal(layout.names[0])})"
        if types[0].id == "varchar" and cells
        else "false"
    )
    is_row = f"""case when {is_plain} then true when {TEXT} is not null and {FAULT} is not null then true
        else {_any(filled)} and {_any(differs)} end"""
    text = f"coalesce({TEXT}, {_row_json(layout)})"
    return f"select {carried} {columns} {FAULT}, {text} as {TEXT} from block where {is_row}"


def _row_json(layout: Layout) -> str:
    pairs = ", ".join(f"{literal(name)}, c{n}" for n, name in enumerate(layout.names))
    return f"cast(json_object({pairs}) as varchar)"


def _any(conditions: list[str]) -> str:
    """OR the conditions, as a CASE, so that most rows evaluate only the first."""
    return "case " + " ".join(f"when {condition} then true" for condition in [*conditions, "false"]) + " else false end"


def _as_text(column: str, kind: DuckDBPyType) -> str:
    if kind.id in ("list", "array", "struct", "map"):
        return f"cast(to_json({_with_exact_decimals(column, kind)}) as varchar)"
    if kind.id == "decimal":
        return f"regexp_replace(cast({column} as varchar), '\\.0+$', '')"
    if kind.id in ("double", "float"):
        whole = f"{column} = floor({column}) and abs({column}) < 1e18"
        return f"case when {whole} then cast(cast({column} as bigint) as varchar) else cast({column} as varchar) end"
    return f"coalesce(try(decode({column})), hex({column}))" if kind.id == "blob" else f"cast({column} as varchar)"


def _with_exact_decimals(value: str, kind: DuckDBPyType) -> str:
    """Write nested DECIMALs exactly, without trailing zeros. BigQuery's NUMERIC often holds ids."""
    if kind.id == "decimal":
        return f"cast({_as_text(value, kind)} as json)"
    if "DECIMAL(" not in str(kind):
        return value
    parts = cast(dict[str, DuckDBPyType], dict(kind.children))
    if kind.id == "struct":
        fields = ", ".join(
            f"{identifier(name)} := {_with_exact_decimals(f'({value}).{identifier(name)}', part)}"
            for name, part in parts.items()
        )
        return f"case when {value} is not null then struct_pack({fields}) end"
    if kind.id == "map":
        values = f"list_transform(map_values({value}), lambda one: {_with_exact_decimals('one', parts['value'])})"
        return f"map(map_keys({value}), {values})"
    return f"list_transform({value}, lambda one: {_with_exact_decimals('one', parts['child'])})"
