"""The results that a query typically showed in a period.

They come from mart_query_item_daily. A segment, and a day on which the query was too rare for that mart, are read
from the facts.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from itertools import accumulate

from serpmart.base.periods import Period
from serpmart.engines.sql import is_in, literal
from serpmart.explain.items import PAIR_SUMS, catalogue_rows
from serpmart.explain.rows import Connection, Row, read_rows
from serpmart.explain.scope import Segment, searches_in, within

MOST_ITEMS = 100
# The facts are read for the latest days that have this many impressions in all, and for one day at least.
MOST_IMPRESSIONS_READ = 15_000_000
# An item on under this share of the searches is listed after the typical ones.
TYPICAL_SHARE = 0.2
_COUNTS = ("impressions", "position_sum", "clicks", "conversions", "revenue")


@dataclass(frozen=True)
class Shown:
    item_id: str
    impressions: int
    mean_position: float
    clicks: int | None
    conversions: int | None
    revenue: float | None
    title: str | None = None
    url: str | None = None
    image_url: str | None = None
    price: float | None = None
    status: str | None = None

    @property
    def name(self) -> str:
        return self.title or self.item_id


@dataclass(frozen=True)
class Results:
    """`searches` are those that found something on `days`, and `clicks` are theirs."""

    searches: int
    clicks: int | None
    days: list[date]
    # False if the query was also searched on days that were not read.
    is_complete: bool
    # The typical items by position, then the others by impressions.
    items: list[Shown]


def query_results(db: Connection, surface: str, query: str, period: Period, segment: Segment | None = None) -> Results:
    chosen = f"surface = {literal(surface)} and query = {literal(query)} and {within(period)}"
    days = {row["metric_date"]: row for row in read_rows(db, _searches_by_day(surface, query, period, segment))}
    stored = f"select {', '.join(_COUNTS)}, item_id, metric_date from mart_query_item_daily where {chosen}"
    pairs = [] if segment else _sums(db, stored)
    in_mart = {day for pair in pairs[:1] for day in pair["days"]}
    missing = [day for day, row in days.items() if row["impressions"] and day not in in_mart]
    if from_facts := _affordable(db, missing):
        rows = _from_facts(surface, query, segment, [days[day] for day in from_facts])
        pairs = _sums(db, f"{stored} union all by name ({rows})" if pairs else rows)
    read = [row for day, row in sorted(days.items()) if day in in_mart or day in from_facts or row["impressions"] == 0]
    searches = sum(row["found_searches"] for row in read)
    clicks = [row["clicks"] for row in read if row["clicks"] is not None]
    described = catalogue_rows(db, [pair["item_id"] for pair in pairs])
    items = [
        Shown(**{k: v for k, v in pair.items() if k != "days"} | described.get(pair["item_id"], {})) for pair in pairs
    ]
    typical = sorted((i for i in items if i.impressions >= TYPICAL_SHARE * searches), key=lambda i: i.mean_position)
    return Results(
        searches,
        sum(clicks) if clicks else None,
        [row["metric_date"] for row in read],
        len(from_facts) == len(missing),
        typical + items[len(typical) :],
    )


def _searches_by_day(surface: str, query: str, period: Period, segment: Segment | None) -> str:
    if segment:
        return f"""
            select search_date as metric_date, count(*) filter (is_zero_hit is not true) as found_searches,
                sum(impressions) as impressions, sum(clicks) as clicks, sum(conversions) as conversions,
                sum(revenue) as revenue
            from ({searches_in(surface, [period], query, segment)}) group by search_date"""
    return f"""
        select metric_date, searches - coalesce(zero_hit_searches, 0) as found_searches, impressions,
            item_views as clicks, conversions, revenue
        from mart_query_daily where surface = {literal(surface)} and query = {literal(query)} and {within(period)}"""


def _sums(db: Connection, rows: str) -> list[Row]:
    """The most shown items. Each row also lists the days that any item has."""
    query = f"""
        with pairs as materialized ({rows})
        select item_id, {PAIR_SUMS}, (select list(distinct metric_date) from pairs) as days
        from pairs group by item_id order by impressions desc, mean_position, item_id limit {MOST_ITEMS}"""
    return read_rows(db, query)


def _affordable(db: Connection, days: Sequence[date]) -> list[date]:
    """The latest of these days whose facts are kept, and quick enough to read."""
    if not days:
        return []
    query = f"""
        select metric_date, sum(impressions) from mart_search_daily where {is_in("metric_date", days)}
        group by metric_date order by metric_date desc"""
    sizes = dict(db.execute(query).fetchall())
    totals = accumulate(sizes.values())
    latest = [
        day for n, (day, total) in enumerate(zip(sizes, totals, strict=True)) if not n or total <= MOST_IMPRESSIONS_READ
    ]
    kept = db.execute(f"select distinct search_date from fct_serp where {is_in('search_date', latest)}")
    return sorted(day for (day,) in kept.fetchall())


def _from_facts(surface: str, query: str, segment: Segment | None, days: Sequence[Row]) -> str:
    """The query of the rows that mart_query_item_daily would have for these days, with no item left out."""
    dates = [row["metric_date"] for row in days]
    on_days = is_in("search_date", dates)
    searches = searches_in(surface, list(map(Period.day, dates)), query, segment)
    in_segment = f"first_serp_id in (select first_serp_id from ({searches}))" if segment else "true"

    def where_known(name: str, total: str) -> str:
        known = is_in("metric_date", [row["metric_date"] for row in days if row[name] is not None])
        return f"case when {known} then coalesce({total}, 0) end as {name}"

    return f"""
        with pages as materialized (
            select serp_id from fct_serp
            where {on_days} and is_counted and surface = {literal(surface)}
                and coalesce(query, '') = {literal(query)} and {in_segment}
        ),
        slots as materialized (
            select search_date as metric_date, serp_id, position, item_id
            from fct_impression where {on_days} and serp_id in (from pages) and item_id is not null
        ),
        events as (
            select metric_date, serp_id, position, item_id, is_shown, kind, null as revenue from fct_interaction
            where {is_in("metric_date", dates)} and serp_id in (from pages)
            union all
            select metric_date, serp_id, position, shown_item_id, shown_item_id is null, 'conversion', revenue
            from fct_conversion where {is_in("metric_date", dates)} and serp_id in (from pages)
        ),
        outcomes as (
            select events.metric_date, coalesce(slots.item_id, events.item_id) as item_id,
                count(*) filter (kind = 'click') as clicks, count(*) filter (kind = 'conversion') as conversions,
                sum(revenue) as revenue
            from events
            left join slots on is_shown and events.serp_id = slots.serp_id and events.position = slots.position
            group by all
        ),
        shown as (
            select metric_date, item_id, count(*) as impressions, sum(position) as position_sum from slots group by all
        )
        select shown.*, {", ".join(where_known(name, f"outcomes.{name}") for name in _COUNTS[2:])}
        from shown left join outcomes using (metric_date, item_id)"""
