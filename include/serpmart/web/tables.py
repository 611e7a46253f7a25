"""Tables that can be sorted, paged and saved as CSV."""

import codecs
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Literal

from markupsafe import Markup

from serpmart.base.errors import UsageError
from serpmart.engines.sql import identifier
from serpmart.explain.rows import Row
from serpmart.publish.export import write_csv
from serpmart.report.blocks import Cell, Heading, Listing, Note, Story
from serpmart.web.links import Linked, linked
from serpmart.web.view import View

_SIGNS = {"ascending": "▲", "descending": "▼"}


@dataclass(frozen=True)
class Field:
    """A column. It is sorted and saved by the row's value of `name`. Without `show`, it is only in the CSV."""

    name: str
    heading: str
    show: Callable[[Row], Cell | str] | None = None
    kind: Literal["text", "number", "plot", "place"] = "number"


@dataclass(frozen=True)
class Select:
    """Rows that are too many to fetch, so that the database sorts them. `key` is the SQL that breaks ties."""

    query: str
    key: str
    values: Mapping[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class Table:
    name: str
    fields: Sequence[Field]
    rows: Sequence[Row] | Select
    # The field to sort by until the user picks another, with a minus before it for the largest first.
    order: str = ""
    title: str = ""
    caption: str = ""
    # What to say in place of a table with no rows.
    empty: str = ""
    page_rows: int = 50
    # Other links below it.
    links: Sequence[Linked] = ()
    # The rest of its looks, for a table of the report.
    looks: Listing | None = None
    # The sentences that it stands beside, if any.
    story: Story | None = None


def from_listing(name: str, listing: Listing) -> Table:
    """A table of the report. The small print of a column's cells becomes a column of the CSV."""
    fields, rows = [], [dict[str, Any](cells=cells) for cells in listing.rows]
    for number, heading in enumerate(listing.headings):
        fields.append(Field(f"c{number}", heading.text, lambda row, at=number: row["cells"][at], heading.kind))  # type: ignore[misc]
        cells = [cell if isinstance(cell := row["cells"][number], Cell) else Cell(cell) for row in rows]
        if any(cell.detail for cell in cells):
            fields.append(Field(f"d{number}", f"{heading.text} (2)"))
        for row, cell in zip(rows, cells, strict=True):
            row |= {f"c{number}": _exact(cell.text), f"d{number}": _exact(cell.detail)}
    return Table(name, fields, rows, title=listing.title, caption=listing.caption, page_rows=len(rows), looks=listing)


def as_block(view: View, table: Table) -> Listing | Note | Story:
    """One page of a table's rows, with links that sort it, page it and save it."""
    address, say, order = view.address, view.say, _order(view, table)
    start, size = _start(view, table), table.page_rows
    if isinstance(table.rows, Select):
        rows = view.rows(f"{_ordered(table.rows, order)} limit {size + 1} offset {start}", **table.rows.values)
    else:
        rows = _sorted(table.rows, order)[start:]
    if not rows and not start:
        return Note(table.empty or say("web.no_rows"))

    def link(**changes: object) -> str:
        return f"{address.changed(**changes)}#{table.name}"

    shown = [(column, column.show) for column in table.fields if column.show]
    headings = [_heading(view, column, order, lambda by: link(sort=f"{table.name}.{by}")) for column, _ in shown]
    links = []
    if start:
        links.append(linked(say("web.previous_rows"), link(start=f"{table.name}.{max(start - size, 0)}")))
    if len(rows) > size:
        links.append(linked(say("web.next_rows"), link(start=f"{table.name}.{start + size}")))
    links += [*table.links, linked("CSV", address.changed(csv=table.name))]
    looks = table.looks or Listing(table.title, [], [], table.caption)
    listing = replace(
        looks,
        headings=headings,
        rows=[[show(row) for _, show in shown] for row in rows[:size]],
        caption=Markup('<span class="actions">{}</span>{}').format(Markup(" ").join(links), table.caption),
        anchor=table.name,
        is_folded=looks.is_folded and order == table.order and not start,
    )
    return replace(table.story, listing=listing) if table.story else listing


def as_csv(view: View, table: Table) -> bytes:
    """All of a table's rows in the order shown, with unrounded numbers."""
    import pyarrow as pa

    fields, order = [column for column in table.fields if column.kind != "plot"], _order(view, table)
    if isinstance(table.rows, Select):
        query = _ordered(table.rows, order)
        result = view.db.sql(query, params=view.values_of(query, table.rows.values))
    else:
        rows = _sorted(table.rows, order)
        result = view.db.from_arrow(pa.table({c.name: _of_one_type([row[c.name] for row in rows]) for c in fields}))
    named = ", ".join(f"{identifier(c.name)} as {identifier(c.heading or c.name)}" for c in fields)
    with TemporaryDirectory() as folder:
        write_csv(view.db, result.project(named), file := Path(folder) / "table.csv")
        # Without the mark, Excel reads the file in the system's legacy encoding.
        return codecs.BOM_UTF8 + file.read_bytes()


def _heading(view: View, column: Field, order: str, link: Callable[[str], str]) -> Heading:
    if column.kind == "plot" or not column.heading:
        return Heading(column.heading, column.kind)
    rising, falling = column.name, f"-{column.name}"
    if order in (rising, falling):
        state, other = ("ascending", falling) if order == rising else ("descending", rising)
        sign = Markup('<i role="img" aria-label="{}">{}</i>').format(view.say(f"web.{state}"), _SIGNS[state])
    else:
        sign, other = Markup(), falling if column.kind == "number" else rising
    return Heading(Markup('<a href="{}">{}{}</a>').format(link(other), column.heading, sign), column.kind)


def _asked(view: View, table: Table, name: str) -> str:
    """The value of `sort` or `start`, if it is for this table. It is written `<table>.<value>`."""
    owner, _, value = view.address[name].partition(".")
    return value if owner == table.name else ""


def _order(view: View, table: Table) -> str:
    """A column that the table doesn't have is ignored, as another period may have had it."""
    asked = _asked(view, table, "sort")
    is_known = any(column.name == asked.removeprefix("-") and column.kind != "plot" for column in table.fields)
    return asked if is_known else table.order


def _start(view: View, table: Table) -> int:
    asked = _asked(view, table, "start") or "0"
    if not asked.isdecimal() or len(asked) > 9:
        raise UsageError(view.say("web.bad_start"))
    return int(asked)


def _ordered(select: Select, order: str) -> str:
    by = f"{identifier(order.removeprefix('-'))} {'desc' if order[0] == '-' else 'asc'} nulls last, " if order else ""
    return f"from ({select.query}) order by {by}{select.key}"


def _sorted(rows: Sequence[Row], order: str) -> list[Row]:
    if not (name := order.removeprefix("-")):
        return list(rows)
    known = [row for row in rows if row[name] is not None]
    known.sort(key=lambda row: (isinstance(row[name], str), row[name]), reverse=order != name)
    return known + [row for row in rows if row[name] is None]


def _exact(text: str) -> Any:
    return None if isinstance(text, Markup) or text == "" else getattr(text, "exact", text)


def _of_one_type(values: list[Any]) -> list[Any]:
    if any(isinstance(value, str) for value in values):
        return [None if value is None else str(value) for value in values]
    return values
