"""One file of the catalogue or the blocklist as typed rows, each with what is wrong with it, if anything."""

from collections.abc import Sequence
from pathlib import Path

import duckdb

from serpmart.base.currencies import one_currency
from serpmart.base.days import DAY
from serpmart.base.errors import DataError
from serpmart.config.inputs import Reading
from serpmart.engines.sql import identifier, is_in, literal
from serpmart.readers import parse
from serpmart.readers.reading import Wanted, read_table
from serpmart.storage.reference.prices import PRICE_UNIT
from serpmart.storage.reference.store import TIME

_ITEM_TIMES = ("updated_at", "created_at", "indexed_at", "removed_at")
_ITEM_COLUMNS = ("item_id", "parent_item_id", "category", "price", *_ITEM_TIMES)
_BLOCK_TIMES = ("blocked_from", "blocked_until")
_BLOCK_COLUMNS = ("item_id", "reason", *_BLOCK_TIMES)
_YEAR_1, _YEAR_10000 = -719_161 * DAY, 2_932_897 * DAY
_MAX_ATTRIBUTES = 1000
_ROUNDED_ID = f"regexp_full_match(trim(item_id), '{parse.ROUNDED_ID}')"
_ROUNDED = "item_id was rounded by a spreadsheet (format the column as text)"
# With a capital, as a sheet has it: `total` may be an id.
_TOTAL_LABEL = "(Grand |GRAND |Sub|SUB)?(Totals?|TOTALS?)|(Grand |Sub)total|総?合[ \u3000]?計|総計|小計|計"
_IS_TOTAL = rf"regexp_full_match(new_item_id, '({_TOTAL_LABEL})[:：]?([ :：(（][ \d,]+(件|点| items)?[)）]?)?')"
_TOTAL = "'the row is a total, not an item'"


def read_items(db: duckdb.DuckDBPyConnection, path: Path, reading: Reading) -> list[str]:
    """Fill the table `parsed`, and return the names of the attributes that the file has."""
    mapped = [name for name in reading.columns if name not in _ITEM_COLUMNS]
    wanted = Wanted(["item_id"], [*_ITEM_COLUMNS[1:], *mapped], numbers=["price"])
    found = read_table(db, "written", path, wanted, reading, keep_others=True)
    if _split_off_price_units(db):
        found = list(dict.fromkeys([*found, PRICE_UNIT]))
    others = [name for name in found if name not in _ITEM_COLUMNS]
    if len(others) > _MAX_ATTRIBUTES:
        raise DataError(f"it has over {_MAX_ATTRIBUTES:,} columns")
    values = {
        "item_id": parse.id_text("item_id"),
        "parent_item_id": parse.id_text("parent_item_id"),
        "category": parse.label("category"),
        "price": parse.number("price"),
        **_times(_ITEM_TIMES, found, reading),
        "attributes": _as_map(others),
    }
    rejections = {"_fault is not null": "_fault", _ROUNDED_ID: literal(_ROUNDED)}
    rejections["new_item_id is null"] = "'item_id is missing'"
    rejections[f"new_category is null and {_IS_TOTAL}"] = _TOTAL
    for name in (name for name in _ITEM_TIMES if name in found):
        rejections[_is_unreadable(name)] = _time_fault(name)
    _parse(db, values, rejections, {_is_unreadable("price"): "'price is not a number, so the item has none'"})
    return [name.lower() for name in found if name in ("parent_item_id", "category") or name in others]


def _split_off_price_units(db: duckdb.DuckDBPyConnection) -> bool:
    """Move a currency's sign or code from `price` to a column of its own. Return whether any price had one."""
    around = r"regexp_replace(price, '(?s)\p{Nd}(.*\p{Nd})?', ' ')"
    unit = rf"trim(regexp_replace({around}, '[(（]税込み?[)）]|[\pZ\s()+.,-]', ' ', 'g'))"
    found = db.sql(f"select distinct {unit} from written where try_cast(price as double) is null").fetchall()
    if units := [text for (text,) in found if text and one_currency(text)]:
        db.execute(f"alter table written add column if not exists {PRICE_UNIT} varchar")
        number = r"regexp_replace(price, '[(（]税込み?[)）]|\pL+[.,]?', '', 'g')"
        db.execute(f"update written set {PRICE_UNIT} = {unit}, price = {number} where {is_in(unit, units)}")
    return bool(units)


def read_blocklist(db: duckdb.DuckDBPyConnection, path: Path, reading: Reading, attributes: Sequence[str]) -> None:
    """Fill the table `parsed`. A line that is unclear blocks more, never less."""
    known = [name for name in attributes if name not in _BLOCK_COLUMNS]
    wanted = Wanted(optional=[*_BLOCK_COLUMNS, *known])
    found = read_table(db, "written", path, wanted, reading, keep_others=True, one_of=["item_id", *known])
    named = [name for name in known if name in found]
    if found and "item_id" not in found and not named:
        catalogue = f"the catalogue has {', '.join(known[:40])}" if known else "no catalogue has been read"
        raise DataError(
            f"it has no column item_id, nor one of the catalogue's attributes ({catalogue}). "
            "Map your own names under `inputs` in serpmart.yml"
        )
    for (row,) in db.sql(f"select rowid + 1 from written where {_ROUNDED_ID} limit 1").fetchall():
        raise DataError(f"in row {row:,}, the {_ROUNDED}")

    times = _times(_BLOCK_TIMES, found, reading)
    item_id = parse.id_text("item_id")
    values = {
        "item_id": item_id,
        "attributes": f"case when {item_id} is null then {_as_map(named)} end",
        "reason": parse.label("reason"),
        **times,
    }
    # A workbook's dates are all stored with a time of day.
    is_bare = "true" if path.suffix.lower() in (".xlsx", ".xlsm") else "not regexp_matches(blocked_until, '[:：時]')"
    is_date = f"not new_blocked_until.has_zone and new_blocked_until.us % {DAY} = 0 and {is_bare}"
    until_us = f"(new_blocked_until.us + if({is_date}, {DAY}, 0))"
    is_reversed = f"{until_us} < new_blocked_from.us and new_blocked_until.has_zone = new_blocked_from.has_zone"
    is_split_badly = "_fault is not null"
    until = f"case when {until_us} is null or {is_reversed} or {is_split_badly} then null"
    until += f" else struct_pack(us := {until_us}, has_zone := new_blocked_until.has_zone) end"
    doubts = {
        is_split_badly: "_fault || ', so the line blocks at all times'",
        _is_unreadable("blocked_from"): f"{_time_fault('blocked_from')} || ', so the line has no start'",
        _is_unreadable("blocked_until"): f"{_time_fault('blocked_until')} || ', so the line has no end'",
        is_reversed: "'blocked_until is before blocked_from, so the line has no end'",
    }
    rejections = {"new_item_id is null and new_attributes is null": "coalesce(_fault, 'the line names no item')"}
    rejections[_IS_TOTAL] = _TOTAL
    final = {"blocked_from": f"case when not {is_split_badly} then new_blocked_from end", "blocked_until": until}
    _parse(db, values, rejections, doubts, final)


def _parse(
    db: duckdb.DuckDBPyConnection,
    values: dict[str, str],
    rejections: dict[str, str],
    doubts: dict[str, str],
    final: dict[str, str] | None = None,
) -> None:
    """Make the table `parsed`. Conditions and `final` see each column as written, and its value as `new_<column>`."""

    def first_of(faults: dict[str, str]) -> str:
        return "case " + " ".join(f"when {condition} then {fault}" for condition, fault in faults.items()) + " end"

    columns = {name: f"new_{name}" for name in values} | (final or {})
    as_written = ", ".join(name for name in values if name != "attributes")
    db.execute(f"""
        create or replace temp table parsed as
        select {", ".join(f"{value} as {name}" for name, value in columns.items())},
            {first_of(rejections)} as rejection, coalesce(rejection, {first_of(doubts)}) as fault,
            case when fault is not null then _text end as text, row_number
        from (
            select {as_written}, _fault, _text, rowid + 1 as row_number,
                {", ".join(f"{value} as new_{name}" for name, value in values.items())}
            from written
        );
        drop table written""")


def _times(names: Sequence[str], found: Sequence[str], reading: Reading) -> dict[str, str]:
    def time(name: str) -> str:
        parsed = parse.time(name, reading.date_format)
        return f"list_filter([{parsed}], lambda moment: moment.us between {_YEAR_1} and {_YEAR_10000})[1]"

    return {name: time(name) if name in found else f"cast(null as {TIME})" for name in names}


def _is_unreadable(name: str) -> str:
    # MySQL writes a missing time with zeros.
    return f"new_{name} is null and not {parse.is_missing(name)} and not prefix({name}, '0000-00-00')"


def _time_fault(name: str) -> str:
    ambiguous = f"'{name} could be read two ways (set inputs.date_format)'"
    return f"if({parse.is_ambiguous_date(name)}, {ambiguous}, '{name} is not a time')"


def _as_map(names: Sequence[str]) -> str:
    """The filled cells of these columns, the same in whatever order a file has them. NULL for none."""
    if not names:
        return "cast(null as map(varchar, varchar))"
    entries = ", ".join(
        f"struct_pack(key := {literal(name.lower())}, value := {parse.label(identifier(name))})"
        for name in sorted(names, key=str.lower)
    )
    return f"map_from_entries(nullif(list_filter([{entries}], lambda entry: entry.value is not null), []))"
