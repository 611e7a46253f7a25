"""Which searches are compared: two periods of one surface, and perhaps only one query or one segment."""

from collections.abc import Sequence
from dataclasses import dataclass

from serpmart.base.periods import Period
from serpmart.base.tables import NO_VALUE
from serpmart.engines.sql import literal
from serpmart.service.segment_daily import segment_value

# A segment's name and one of its values.
Segment = tuple[str, str]


@dataclass(frozen=True)
class Scope:
    surface: str
    period: Period
    against: Period
    query: str | None = None
    segment: Segment | None = None

    @property
    def is_narrowed(self) -> bool:
        return self.query is not None or self.segment is not None


def within(period: Period, column: str = "metric_date") -> str:
    return f"({column} between {literal(period.first)} and {literal(period.last)})"


def searches_in(surface: str, periods: Sequence[Period], query: str | None, segment: Segment | None) -> str:
    """The query of the chosen rows of fct_search, each with its query's band and top category of that day."""

    def chosen(day_column: str) -> str:
        days = " or ".join(within(period, day_column) for period in periods)
        of_query = "true" if query is None else f"coalesce(query, '') = {literal(query)}"
        return f"surface = {literal(surface)} and ({days}) and {of_query}"

    in_segment = f"coalesce({segment_value(segment[0])}, '{NO_VALUE}') = {literal(segment[1])}" if segment else "true"
    return f"""
        select * from (
            select searches.*, query_band, top_category
            from (from fct_search where {chosen("search_date")}) as searches
            join (from mart_query_daily where {chosen("metric_date")}) as queries
                on search_date = metric_date and coalesce(searches.query, '') = queries.query
        )
        where {in_segment}"""
