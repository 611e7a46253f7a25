"""Formats with white space between fields: TREC's and MS MARCO's. This module avoids slow imports."""

import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import islice
from pathlib import Path

import duckdb

from serpmart.base.errors import DataError
from serpmart.engines.duck import file_list
from serpmart.engines.sql import literal
from serpmart.readers.rankings.roles import (
    ITEM_COLUMNS,
    JUDGMENTS,
    MS_MARCO_RUN,
    QUERY_COLUMNS,
    QUERY_ID_COLUMNS,
    RUN,
    Role,
)

_BLANKS = " \t\r\f\v\u00a0\u3000\ufeff\x1a"
_LONGEST_LINE = 1_000_000
_LINES_BEFORE_DATA = 10_000
_TABLE_SUFFIXES = {".csv", ".tsv", ".json", ".jsonl", ".ndjson", ".parquet", ".xlsx"}
_SEPARATOR = "[,;|\t]"  # of a table's cells
_NUMBER = re.compile(r"[-+]?[\d.]+(e[-+]?\d+)?", re.IGNORECASE)
_RUN_LINE = r"\s*\S+\s+Q0\s+\S+\s+\d+\s+[-+.\deE]+\s+\S"
_PLAIN_TEXT = (
    "header = false, auto_detect = false, quote = '', escape = '', hive_partitioning = false, "
    f"buffer_size = {8 * _LONGEST_LINE}, max_line_size = {_LONGEST_LINE}"
)


def layout_of(path: Path, role: Role, is_table: bool) -> Role | None:
    """Return the file's format, judged by its first line. None for a table or JSON.

    A line that fits no format counts as malformed TREC, unless the file's name says otherwise.
    """
    _, line = first_line(path)
    if not line:
        raise DataError("it is empty, as after a failed export")
    if is_table or line.lstrip().startswith(("{", "[", "PAR1", "PK\x03\x04")):
        return None
    suffixes, cells = {suffix.lower() for suffix in path.suffixes[-2:]}, line.split()
    if _NUMBER.fullmatch(dict(zip(role.trec_fields, cells, strict=False)).get(role.value, "")):
        return None if ".csv" in suffixes else role
    if role is RUN and len(cells) == 3 and _NUMBER.fullmatch(cells[2]) and ".csv" not in suffixes:
        _refuse_unless_ranked(path)
        return MS_MARCO_RUN
    if not re.search(_SEPARATOR, line) and (named := _named_layout(cells, role)):
        return named
    has_header = set(map(folded, re.split(_SEPARATOR, line))) & set(map(folded, ITEM_COLUMNS))
    return None if suffixes & _TABLE_SUFFIXES or has_header else role


def folded(name: str) -> str:
    """A column's name without letter case or punctuation."""
    return re.sub(r"[\W_]", "", name.lower())


def _named_layout(header: list[str], role: Role) -> Role | None:
    """The format that a header such as `qid cid score` describes, or None."""
    expected = ((*QUERY_COLUMNS, *QUERY_ID_COLUMNS), ITEM_COLUMNS, role.value_columns)
    if len(header) != 3 or not all(
        folded(name) in map(folded, known) for name, known in zip(header, expected, strict=True)
    ):
        return None
    value = "rank" if header[2].lower() == "rank" else role.value
    return replace(role, trec_fields=("query", "item", value), value=value, has_header=True)


def _refuse_unless_ranked(path: Path) -> None:
    """Refuse a third field that doesn't look like ranks. Scores that are read as ranks would reverse each list."""
    rows = (line.split() for _, line in islice(numbered_lines(path), _LINES_BEFORE_DATA))
    places = [(row[0], row[2]) for row in rows if len(row) == 3 and row[0][0] != "#"]
    ranks = {rank for _, rank in places}
    if not (all(map(str.isdecimal, ranks)) and ranks & {"0", "1"} and len(set(places)) == len(places)):
        raise DataError("its third field is not a rank. Add a header that names it, such as `qid pid score`")


def read(db: duckdb.DuckDBPyConnection, path: Path, role: Role, store: Callable[[str], object]) -> None:
    """Call `store` with a query of the columns query, item_id and value.

    Most files have one separator between fields, and DuckDB splits those several times as fast. That query fails on
    the first line of any other shape, and `store` is then called again.
    """
    if role is JUDGMENTS and re.match(_RUN_LINE, first_line(path)[1]):
        raise DataError("it looks like a run, whose ranks would be read as grades. Give the judgments first")
    signed = f"select query, item_id, {'-' * (role.value == 'rank')}value as value from"
    try:
        store(f"{signed} ({_evenly_separated(path, role)})")
    except (duckdb.InvalidInputException, duckdb.ConversionException):
        rows = _freely_separated(path, role)
        try:
            store(f"{signed} (select query, item_id, if(is_valid, value, error('malformed')) as value from ({rows}))")
        except duckdb.InvalidInputException:
            raise _fault(db, path, role, rows) from None


def numbered_lines(path: Path) -> Iterator[tuple[int, str]]:
    with path.open(encoding="utf-8-sig", errors="surrogateescape") as file:
        for number, line in enumerate(iter(lambda: file.readline(_LONGEST_LINE), ""), 1):
            yield number, line.rstrip("\n")


def first_line(path: Path) -> tuple[int, str]:
    """The number and text of the first line that is neither blank nor a comment."""
    lines = islice(numbered_lines(path), _LINES_BEFORE_DATA)
    return next(((number, line) for number, line in lines if line.strip()[:1] not in ("", "#")), (1, ""))


def _scan(path: Path, options: str) -> str:
    return f"read_csv({file_list([path])}, {_PLAIN_TEXT}, compression = 'none', {options})"


def _evenly_separated(path: Path, role: Role) -> str:
    number, line = first_line(path)
    separator, other = ("\t", " ") if "\t" in line else (" ", "\t")
    types = dict.fromkeys(role.trec_fields, "varchar") | {role.value: "double"}
    columns = ", ".join(f"{name}: '{kind}'" for name, kind in types.items())
    scan = _scan(path, f"delim = '{separator}', skip = {number - 1 + role.has_header}, columns = {{{columns}}}")
    # A doubled separator leaves an empty field, and would shift those after it.
    leading = role.trec_fields[: role.trec_fields.index(role.value)]
    is_aligned = " and ".join(f"{name} is not null" for name in leading)
    is_split = "ascii(query) not in (35, 65279)"  # a comment, or a byte order mark
    with path.open("rb") as file:
        # One search of the file is much faster than two in each row.
        if any(other.encode() in chunk for chunk in iter(lambda: file.read(_LONGEST_LINE), b"")):
            is_split += f" and not contains(query, '{other}') and not contains(item, '{other}')"
    return f"""
        select query, item as item_id,
            if({is_aligned} and {is_split} and {role.is_valid}, value, error('uneven')) as value
        from (select *, {role.value} as value from {scan})"""


def _freely_separated(path: Path, role: Role) -> str:
    wanted = {"query": "query", "item": "item_id", role.value: "number"}
    field, gap = f"[^{_BLANKS}]+", f"[{_BLANKS}]"
    fields = f"{gap}+".join(f"({field})" if name in wanted else field for name in role.trec_fields)
    skip = first_line(path)[0] if role.has_header else 0
    scan = _scan(path, f"delim = chr(1), skip = {skip}, strict_mode = false, columns = {{line: 'varchar'}}")
    # A query with a space in it would shift the other fields, and the last would look like an extra column.
    spaced = f"{gap}*{field}({gap}+{field})+{gap}+Q?0({gap}+{field}){{{len(role.trec_fields) - 2}}}{gap}*"
    usual = f"^{gap}*{field}{gap}+Q?0{gap}"
    is_shifted = f"if(regexp_matches(line, {literal(usual)}), false, regexp_full_match(line, {literal(spaced)}))"
    if role.trec_fields[1] == "item":
        is_shifted = f"regexp_matches(line, {literal(f'^{gap}*{fields}{gap}+{field}')})"
    return f"""
        select line, query, item_id, try_cast(number as double) as value,
            coalesce({role.is_valid}, false) and not {is_shifted} as is_valid
        from (
            select line, unnest(regexp_extract(line, {literal(f"^{gap}*{fields}")}, {list(wanted.values())}))
            from {scan}
            where regexp_matches(line, {literal(f"^{gap}*[^#{_BLANKS}]")})
        )"""


def _fault(db: duckdb.DuckDBPyConnection, path: Path, role: Role, rows: str) -> DataError:
    try:
        malformed = {line for (line,) in db.sql(f"select line from ({rows}) where not is_valid limit 99").fetchall()}
    except duckdb.InvalidInputException:
        malformed = set()
    not_text = re.compile("[\0\udc80-\udcff]")
    for number, line in numbered_lines(path):
        if not_text.search(line):
            return DataError(f"line {number} is not UTF-8 text. Save the file as UTF-8")
        if line in malformed or len(line) >= _LONGEST_LINE:
            expected = f"`{' '.join(role.trec_fields)}`, with no space in a field and a number as the {role.value}"
            return DataError(f"line {number} should be {expected}")
    return DataError("it can't be read as lines of text")
