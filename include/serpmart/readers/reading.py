"""Any supported file as named columns of text. `parse` has the SQL that turns the text into values."""

import re
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import duckdb
import pyarrow as pa
import pyarrow.compute as pc

from serpmart.base.errors import DataError
from serpmart.config.inputs import Reading
from serpmart.engines.sql import identifier
from serpmart.readers import delimited, json_files, table_files
from serpmart.readers.archives import EMPTY, Member, naming
from serpmart.readers.content import FAULT, HEAD_BYTES, SET_ENCODING, TEXT, Content, choose_encoding, fold, open_utf8
from serpmart.readers.layout import Layout, register_block, select_text
from serpmart.readers.wanted import Wanted

_UNSUPPORTED = {
    b"\xd0\xcf\x11\xe0": "an .xls workbook, or one with a password",
    b"\x28\xb5\x2f\xfd": "compressed with zstd",
    b"BZh9": "compressed with bzip2",
    b"\xfd7zX": "compressed with xz",
    b"7z\xbc\xaf": "a 7z archive",
    b"Rar!": "a RAR archive",
    b"Obj\x01": "Avro",
}
# A name like this is probably a value: a number, a time, an id, an address or binary data.
LIKE_A_VALUE = re.compile(r"^\W*\d|\d{3}|[@\x00-\x08\x0e-\x1f\x7f-\x9f\ufffd]")


def read_table(
    db: duckdb.DuckDBPyConnection,
    table: str,
    path: Path,
    wanted: Wanted,
    reading: Reading | None = None,
    *,
    keep_others: bool = False,
    one_of: Sequence[str] = (),
) -> list[str]:
    """Load a file into a temporary table, in the file's order, and return the names of the columns that it has.

    The table has a text column for each wanted name, NULL where the file lacks it; with `keep_others`, the file's
    other columns under their own names; `_fault`, why a row couldn't be split into columns, else NULL; and `_text`, the
    row as JSON or as written. Nested values are JSON. Blank rows are left out.
    Where no column is required, a workbook's sheet is known to hold data by having `one_of` these.
    Raises DataError with a cause that doesn't name the file.
    """
    reading = reading or Reading()
    with explained():
        content = open_content(db, path, wanted, reading, all_keys=True, one_of=one_of)
        if content.is_grid and not any(map(fold, content.names)):
            raise DataError(EMPTY)
        layout = locate(content, wanted, reading, keep_others=keep_others)
        return load_table(db, table, content, layout)


def load_table(db: duckdb.DuckDBPyConnection, table: str, content: Content, layout: Layout) -> list[str]:
    """As `read_table`, for a file that is already open."""
    columns = ", ".join(f"{identifier(name)} varchar" for name in (*dict(layout.sources), FAULT, TEXT))
    db.execute(f"create or replace temp table {identifier(table)} ({columns})")
    for rows in content.blocks():
        register_block(db, rows.combine_chunks())
        db.execute(f"insert into {identifier(table)} {select_text(db, layout)}")
    db.execute("drop view if exists block")
    present = set(map(fold, content.names))
    return [name for name, paths in layout.sources if any(fold(path[0]) in present for path in paths)]


@contextmanager
def explained(member: Member | None = None) -> Iterator[None]:
    """Turn what a damaged file raises into a DataError. The libraries' messages quote data, so they are left out."""
    with naming(member):
        try:
            yield
        except UnicodeError:
            raise DataError(f"it is not in the encoding that is set: {SET_ENCODING}") from None
        except (pa.ArrowInvalid, pa.ArrowNotImplementedError):
            raise DataError("it is damaged or cut off") from None


def list_columns(content: Content, known: Collection[str]) -> str:
    """A sentence with the file's column names, unless they may be a row of user data: a file may have no header."""
    has_header = not content.is_grid or not set(map(fold, known)).isdisjoint(map(fold, content.names))
    if has_header and not any(map(LIKE_A_VALUE.search, content.names)):
        return f"It has: {', '.join(' '.join(name.split())[:40] for name in content.names[:40])}"
    return "If the file has no header, name its columns with the setting `header`"


def open_content(
    db: duckdb.DuckDBPyConnection,
    path: Path,
    wanted: Wanted,
    reading: Reading,
    *,
    all_keys: bool = False,
    one_of: Sequence[str] = (),
) -> Content:
    """Open a file in the format that its first bytes show, whatever its name."""
    with path.open("rb") as stream:
        head = stream.read(HEAD_BYTES)
    places = wanted.places(reading)
    expected = {spelling for place in places.values() for spelling in (place, place.split(".")[0])}
    if head.startswith(b"PAR1"):
        return table_files.open_parquet(path)
    if head.startswith(b"PK\x03\x04"):
        groups = [wanted.required] if wanted.required else [[name] for name in one_of]
        return table_files.open_workbook(path, expected, [[places[name] for name in group] for group in groups])
    if kind := _UNSUPPORTED.get(head[:4]):
        raise DataError(f"it is {kind}: save it as JSON Lines, CSV, Parquet or xlsx, plain, gzip or zip")
    encoding = choose_encoding(path, head, reading.encoding or "utf-8")
    with open_utf8(path, encoding) as stream:
        head = stream.read(HEAD_BYTES)
    if json_files.is_json(head):
        required = {places[name].split(".")[0] for name in wanted.required}
        return json_files.open_json(db, path, head, encoding, expected, required, all_keys or wanted.has_mixed_rows)
    return delimited.open_delimited(path, head, encoding, expected, reading)


def locate(content: Content, wanted: Wanted, reading: Reading, *, keep_others: bool = False) -> Layout:
    """Find the wanted columns in a file. Raises DataError if a required one is missing."""
    sources = {name: _paths(content, place) for name, place in wanted.places(reading).items()}
    missing = [name for name in wanted.required if not any(path[0] in content.names for path in sources[name])]
    if missing and content.names:
        asked = ", ".join(f"{name} ({reading.columns[name]})" if name in reading.columns else name for name in missing)
        found = list_columns(content, wanted.places(reading).values())
        raise DataError(f"it has no column {asked}. {found}. Map your own names under `inputs` in serpmart.yml")
    if keep_others:
        used = {path[0] for paths in sources.values() for path in paths if len(path) == 1}
        for name in content.names:
            if name and name not in used and name.lower() not in map(str.lower, (*sources, FAULT, TEXT)):
                sources[name] = ((name,),)
    numbers = tuple(name for name in wanted.numbers if sources.get(name))
    has_commas = content.is_delimited and decimal_mark(content, [sources[n][0][0] for n in numbers], reading) == ","
    names = () if content.is_json else content.names
    lists = _arrays(content, sources, wanted.lists) if content.is_json else wanted.lists
    return Layout(names, tuple(sources.items()), content.is_json, numbers if has_commas else (), tuple(lists))


def _arrays(content: Content, sources: dict[str, tuple[tuple[str, ...], ...]], lists: Collection[str]) -> list[str]:
    """Return the lists that can be parsed with their line: each is an array under a key that nothing else reads."""
    keys = [path[0] for paths in sources.values() for path in paths]
    # The keys become the fields of a struct, which must have names that differ in more than letter case.
    if "" in keys or len(set(keys)) > len(set(map(str.lower, keys))):
        return []
    own = [((key,),) for key in content.arrays if keys.count(key) == 1]
    return [name for name in lists if sources[name] in own]


def _paths(content: Content, place: str) -> tuple[tuple[str, ...], ...]:
    """`user.id` is a column of that name, or the `id` within `user`."""
    head, *rest = place.split(".")
    found: list[tuple[str, ...]] = [
        (name,) for name in content.names if fold(name) == fold(place) and (fold(name) or name == place)
    ]
    found += [(name, *rest) for name in content.names if rest and fold(name) == fold(head)]
    if content.is_json:
        # OpenSearch and Elasticsearch export each document within a wrapper.
        found += [("_source", head, *rest)] if "_source" in content.names else []
        return tuple(dict.fromkeys([(head, *rest), *found]))
    if len(found) > 1 and content.names.count(place) != 1:
        raise DataError(f"it has {len(found)} columns named {place}")
    return ((place,),) if len(found) > 1 else tuple(found)


def decimal_mark(content: Content, names: list[str], reading: Reading) -> str:
    """Return the decimal mark that is configured, or that the numbers in these columns show."""
    if reading.decimal or not names:
        return reading.decimal or "."
    columns = [content.names.index(name) for name in names]
    numbers = (rows[column] for rows in content.blocks() for column in columns) if content.may_hold_commas else ()
    if content.separator != ";" and not any(pc.any(pc.match_substring(cells, ",")).as_py() for cells in numbers):
        return "."
    # Three digits after a mark may be thousands; any other count shows it to be the decimal mark.
    shown = r"(\d[{0}](\d\d?|\d{{4,}})|(^|[^\d.,])(0|\d{{4,}})[{0}]\d+|\d[{1}]\d{{3}}[{0}]\d+)\D*$"
    points, commas, unclear = 0, 0, 0
    for rows in content.blocks():
        cells = pa.concat_arrays([chunk for column in columns for chunk in rows[column].chunks])
        cells = cells.filter(pc.invert(pc.or_(pc.ascii_is_decimal(cells), pc.starts_with(cells, "["))))
        points += pc.match_substring_regex(cells, shown.format(".", ",")).true_count
        commas += pc.match_substring_regex(cells, shown.format(",", ".")).true_count
        unclear += pc.match_substring_regex(cells, r"^\D*\d{1,3}[.,]\d{3}\D*$").true_count
    if content.separator == ";" and unclear and not points + commas:
        raise DataError(
            f"a number in {' or '.join(names)} has three digits after its mark, so it may be whole or a fraction: "
            'set inputs.decimal to "." or ","'
        )
    return "," if commas > points else "."
