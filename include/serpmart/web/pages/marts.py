"""Tables: one mart each, summed over the period. To add one, add a line to `MARTS`."""

from dataclasses import dataclass

from serpmart.engines.sql import divide, identifier
from serpmart.explain.rows import Row, read_rows
from serpmart.explain.scope import within
from serpmart.report.blocks import Cell
from serpmart.web import parts
from serpmart.web.content import Content, Section, tabs
from serpmart.web.links import linked
from serpmart.web.tables import Field, Select, Table
from serpmart.web.view import View


@dataclass(frozen=True)
class MartTable:
    """A row for each value of `keys`. Each of `metrics` is a total or a rate, and is named as in dim_metric.

    Its tab is the phrase `web_mart.<mart>`, and a key's heading is `web_key.<key>`. With `surface` among the
    keys, it lists all surfaces.
    """

    mart: str
    keys: tuple[str, ...]
    metrics: tuple[str, ...]
    # By default the first metric, the largest first.
    order: str = ""
    # Whether to show the first metric's share of the surface's total in mart_search_daily.
    has_share: bool = False


_OUTCOMES = ("searches", "ctr", "zero_hit_rate", "abandon_rate", "cvr", "revenue")
_OF_PAGES = ("searches", "ctr", "zero_hit_rate", "cvr", "revenue")
_OF_ITEMS = ("impressions", "clicks", "impression_ctr", "conversions", "revenue")
_ITEM_KEYS = ("item_id", "seed_item_id")
MARTS = (
    MartTable("mart_search_daily", ("metric_date",), _OUTCOMES, order="-metric_date"),
    MartTable("mart_segment_daily", ("segment_name", "segment_value"), _OUTCOMES, order="segment_name"),
    MartTable("mart_position_daily", ("position",), _OF_ITEMS, order="position"),
    MartTable("mart_item_kind_daily", ("item_kind",), _OF_ITEMS, has_share=True),
    MartTable("mart_filter_daily", ("filter_name", "filter_value"), _OF_PAGES, has_share=True),
    MartTable("mart_seed_daily", ("seed_item_id", "surface"), _OF_PAGES),
    MartTable("mart_suggestion_daily", ("surface",), ("suggestion_lists", "acceptance_rate", "started_ctr")),
    MartTable("mart_action_daily", ("action_type",), ("actions", "action_searches")),
    MartTable("mart_blocked_item_daily", ("item_id", "reason"), ("ng_impressions", "ng_clicks")),
    MartTable("mart_target_daily", ("target",), ("target_searches", "target_rate", "target_cvr")),
)


def tables(view: View) -> Content:
    title = view.say("web_page.tables")
    filled = {table.mart: table for table in MARTS if read_rows(view.db, f"select 1 from {table.mart} limit 1")}
    if not filled:
        return Content(title, [])
    chosen, links = tabs(view, "mart", list(filled), lambda name: view.say.term("web_mart", name))
    return Content(title, [Section("", [_table(view, filled[chosen])])], tabs=[links])


def _table(view: View, table: MartTable) -> Table:
    say, keys, first = view.say, ", ".join(map(identifier, table.keys)), table.metrics[0]
    is_of_surface = "surface" not in table.keys and "surface" in view.db.table(table.mart).columns
    chosen = within(view.period) + " and surface = $surface" * is_of_surface
    query = f"select {keys}, {view.sums(table.metrics)} from {table.mart} where {chosen} group by {keys}"
    fields = [*(_key_field(view, key) for key in table.keys), *parts.metric_fields(view, *table.metrics)]
    if table.has_share:
        whole = f"(select sum({first}) from mart_search_daily where {chosen})"
        query = f"select *, {divide(first, whole)} as share from ({query})"
        fields.insert(len(table.keys) + 1, parts.metric_field(view, "ctr", "share", say("web.share")))
    for key in set(table.keys) & set(_ITEM_KEYS):
        query = f"select totals.*, title from ({query}) as totals left join dim_item on totals.{key} = dim_item.item_id"
    caption = say("web.from_mart" if is_of_surface else "web.from_mart_all", table=table.mart)
    return Table("rows", fields, Select(query, keys), table.order or f"-{first}", caption=caption)


def _key_field(view: View, key: str) -> Field:
    say = view.say

    def show(row: Row) -> Cell | str:
        value = row[key]
        if key == "metric_date":
            return linked(say.day(value), view.link("report", period=value))
        if key in _ITEM_KEYS:
            return say.item(value, row["title"])
        if key == "segment_name":
            return say.term("segment", value)
        return say.group(value) if isinstance(value, str) else say.number(value)

    return parts.query_field(view) if key == "query" else Field(key, say.term("web_key", key), show, "text")
