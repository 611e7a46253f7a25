"""What is known of an item: its name, its status and the queries that show it."""

from collections.abc import Iterable

from serpmart.base.periods import Period
from serpmart.engines.sql import divide, is_in
from serpmart.explain.rows import Connection, Row, read_rows
from serpmart.explain.scope import within

_DESCRIBED = "select item_id, title, url, image_url, price, status from dim_item"
# The sums of a pair of query and item over days.
PAIR_SUMS = f"""
    sum(impressions) as impressions, {divide("sum(position_sum)", "sum(impressions)")} as mean_position,
    sum(clicks) as clicks, sum(conversions) as conversions, sum(revenue) as revenue"""


def catalogue_rows(db: Connection, item_ids: Iterable[str]) -> dict[str, Row]:
    """The rows of dim_item that exist for these items."""
    return {row["item_id"]: row for row in read_rows(db, f"{_DESCRIBED} where {is_in('item_id', item_ids)}")}


def item_names(db: Connection, item_ids: Iterable[str]) -> dict[str, str]:
    """Each item's title, or its id if it has none."""
    names = {item_id: item_id for item_id in item_ids}
    return names | {item_id: row["title"] for item_id, row in catalogue_rows(db, names).items() if row["title"]}


def item_status(db: Connection, item_id: str) -> str:
    """The item's status in dim_item. Without a row there, not_in_catalogue, or no_catalogue if there is none."""
    status = catalogue_rows(db, [item_id]).get(item_id, {}).get("status", "not_in_catalogue")
    any_listed = "select 1 from dim_item where status not in ('blocked', 'not_in_catalogue') limit 1"
    return "no_catalogue" if status == "not_in_catalogue" and not read_rows(db, any_listed) else status


def item_queries(db: Connection, surface: str, item_id: str, period: Period) -> list[Row]:
    """The queries that have the item among their typical results, those that showed it most first."""
    query = f"""
        select query, {PAIR_SUMS} from mart_item_query_daily
        where item_id = $item_id and surface = $surface and {within(period)}
        group by query order by impressions desc, query"""
    return read_rows(db, query, item_id=item_id, surface=surface)
