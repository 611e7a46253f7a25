"""Items and attributes: what was shown, clicked and sold, and what was never shown."""

from serpmart.base.periods import Period
from serpmart.base.tables import NO_VALUE, Need
from serpmart.engines.sql import divide, literal
from serpmart.explain.rows import Row
from serpmart.explain.scope import within
from serpmart.report.blocks import Cell, Note
from serpmart.web import parts
from serpmart.web.content import Content, Section, tabs
from serpmart.web.links import linked
from serpmart.web.tables import Field, Select, Table
from serpmart.web.view import View

ATTRIBUTES = ("category", "brand", "seller")
METRICS = ("impressions", "mean_position", "clicks", "impression_ctr", "conversions", "revenue")


def items(view: View) -> Content:
    say = view.say
    chosen, links = tabs(view, "list", ["shown", "never_shown", *_known_attributes(view)], lambda n: _label(view, n))
    is_of_items = chosen not in ATTRIBUTES
    blocks = _items(view, chosen, "true") if is_of_items else [_values(view, chosen)]
    find = say("web.find_item") if is_of_items else say("web.find_value")
    return Content(say("web_page.items"), [Section("", blocks)], tabs=[links], find=find)


def attribute(view: View) -> Content:
    """One category, brand or seller."""
    say, name, value = view.say, view.address["name"], view.address["value"]
    name = name if name in ATTRIBUTES else ATTRIBUTES[0]
    has_value = f"coalesce({name}, '{NO_VALUE}') = $value"
    before, now = (
        view.rows(f"select {view.sums(METRICS)} from {_totals(view, period)} where {has_value}", value=value)[0]
        for period in (view.against, view.period)
    )
    is_member = f"item_id in (select item_id from {_totals(view, view.period)} where {has_value})"
    chosen, links = tabs(view, "list", ["shown", "never_shown", "queries"], lambda n: _label(view, n))
    blocks = [queries_of(view, is_member, value=value)] if chosen == "queries" else _items(view, chosen, has_value)
    return Content(
        say.group(value),
        [Section("", [*blocks, *parts.comparison_notes(view)])],
        badge=Cell(say.term("segment", name)),
        tiles=parts.tiles(view, METRICS, now, before),
        tabs=[links],
    )


def queries_of(view: View, is_chosen: str, **values: str) -> Table:
    """The queries that showed some items."""
    metrics = [name for name in METRICS if name != "impression_ctr"]
    query = f"""
        select query, {view.sums(metrics)} from mart_item_query_daily
        where surface = $surface and {within(view.period)} and {is_chosen} group by query"""
    fields = [parts.query_field(view), *parts.metric_fields(view, *metrics)]
    rows = Select(query, "query", values)
    return Table("queries", fields, rows, "-impressions", caption=view.say("web.item_queries_key"), page_rows=20)


def knows_what_was_shown(view: View) -> bool:
    """False if no day of the period has its lists. An item with no impressions may then have been shown."""
    days = f"from mart_exposure_daily where surface = $surface and {within(view.period)} and shown_items is not null"
    return bool(view.rows(f"select 1 {days} limit 1"))


def _label(view: View, name: str) -> str:
    return view.say.term("segment", name) if name in ATTRIBUTES else view.say(f"web_list.{name}")


def _known_attributes(view: View) -> list[str]:
    query = f"select {', '.join(f'count({name}) as {name}' for name in ATTRIBUTES)} from dim_item"
    (counts,) = view.rows(query)
    return [name for name in ATTRIBUTES if counts[name]]


def _totals(view: View, period: Period) -> str:
    """The name of a table with each item that the catalogue lists or the period has, and its figures."""
    return view.kept(f"""
        select totals.* exclude (item_id), item_id, coalesce(title, item_id) as name, {", ".join(ATTRIBUTES)},
            price, status, totals.item_id is not null as is_seen,
            -- A variant is shown as its parent, so it is never missed.
            parent_item_id is null and status <> 'not_in_catalogue' and coalesce(impressions, 0) = 0 as is_unshown
        from (
            select item_id, {view.sums([*METRICS, "clicked_impressions", "position_sum"])} from mart_item_daily
            where surface = $surface and {within(period)} group by item_id
        ) as totals
        full join dim_item using (item_id)""")


def _items(view: View, chosen: str, where: str) -> list[Table | Note]:
    say, text = view.say, view.address["find"].strip().lower()
    values = {"text": text, "value": view.address["value"]}
    if text:
        where += " and (contains(lower(name), $text) or contains(lower(item_id), $text))"
    if chosen == "shown":
        query = f"from {_totals(view, view.period)} where is_seen and {where}"
        fields = [*parts.item_fields(view), *parts.metric_fields(view, *METRICS)]
        return [Table("items", fields, Select(query, "item_id", values), "-impressions")]
    if not knows_what_was_shown(view):
        return [Note(say.missing(Need.LISTS))]
    query = f"from {_totals(view, view.period)} where is_unshown and {where}"
    fields = [
        *parts.item_fields(view),
        Field("status", say("web.status"), lambda row: parts.status_cell(view, row["status"]), "text"),
        *(_value_field(view, name, name) for name in _known_attributes(view)),
        parts.metric_field(view, "revenue", "price", say("web.price")),
    ]
    rows = Select(query, "item_id", values)
    return [
        Table("unshown", fields, rows, "status", caption=say("web_list.never_shown_key"), empty=say("web.all_shown"))
    ]


def _value_field(view: View, column: str, name: str) -> Field:
    def show(row: Row) -> str:
        value = row[column] or NO_VALUE
        return linked(view.say.group(value), view.link("attribute", name=name, value=value))

    return Field(column, view.say.term("segment", name), show, "text")


def _values(view: View, name: str) -> Table:
    say, text = view.say, view.address["find"].strip().lower()
    is_known = literal(knows_what_was_shown(view))
    query = f"""
        with sums as (
            select coalesce({name}, {literal(NO_VALUE)}) as "value",
                case when {is_known} then count(*) filter (impressions > 0) end as shown_items,
                case when {is_known} then count(*) filter (is_unshown) end as unshown_items,
                {view.sums(["impressions", "clicks", "impression_ctr", "conversions", "revenue"])}
            from {_totals(view, view.period)} where is_seen or is_unshown group by 1
        )
        from (select *, {divide("impressions", "sum(impressions) over ()")} as impression_share from sums)
        where contains(lower("value"), $text)"""
    fields = [
        _value_field(view, "value", name),
        *parts.metric_fields(
            view, "impressions", "impression_share", "clicks", "impression_ctr", "conversions", "revenue"
        ),
        parts.metric_field(view, "shown_items", heading=say("web_list.shown")),
        parts.metric_field(view, "shown_items", "unshown_items", say("web_list.never_shown")),
    ]
    return Table(
        "values", fields, Select(query, '"value"', {"text": text}), "-impressions", caption=say("web.values_key")
    )
