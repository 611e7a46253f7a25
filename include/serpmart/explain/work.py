"""The work list of any period, and the corrections that users made to their queries."""

import re
from collections.abc import Iterable

from serpmart.base.periods import Period
from serpmart.config import Settings
from serpmart.explain.items import item_names
from serpmart.explain.rows import Connection, Row, read_rows
from serpmart.explain.scope import within
from serpmart.marts.queries import as_one_query
from serpmart.service.opportunity import QUERY_OPPORTUNITY, WINDOW_DAYS, variables

_LEAST_CORRECTIONS = 3


def work_list(db: Connection, settings: Settings, period: Period, surface: str) -> list[Row]:
    """The rows of mart_query_opportunity for a period, with `item_name`. A single day stands for the week up to it.

    Only a period that ends on the last published day has badly ordered queries, as the click model is of that day.
    """
    # A blocked day keeps the rows of its last good build.
    query = """
        select metric_date from mart_day_status where status = 'published'
        union select metric_date from mart_search_daily order by 1"""
    published = [row["metric_date"] for row in read_rows(db, query)]
    days = [day for day in published if day <= period.last]
    days = days[-WINDOW_DAYS:] if period.length == 1 else [day for day in days if day in period]
    if not days:
        return []
    source = QUERY_OPPORTUNITY.name
    if days != published[-WINDOW_DAYS:]:
        has_judgments = days[-1] == published[-1] and bool(read_rows(db, "select count(*) from dim_item"))
        source = f"({as_one_query(source, **variables(days, has_judgments))})"
    columns = ", ".join(f"cast({c.name} as {c.type}) as {c.name}" for c in QUERY_OPPORTUNITY.columns)
    rows = read_rows(db, f"select {columns} from {source} where surface = $surface order by priority", surface=surface)
    names = item_names(db, [row["item_to_promote"] for row in rows if row["item_to_promote"]])
    return [row | {"item_name": names.get(row["item_to_promote"])} for row in rows]


def corrections(db: Connection, period: Period, surface: str, limit: int = 200) -> list[Row]:
    """What users most often typed in place of a query that failed, where that then worked.

    A query has failed if it mostly found nothing or, where clicks are logged, had under half the success of its
    correction. Each query has one correction: the commonest, if a fifth of those who searched again chose it.
    """
    chosen = f"surface = $surface and {within(period)} and query <> ''"
    query = f"""
        with pairs as (
            select query, next_query as correction, sum(reformulations) as corrections,
                sum(successful_reformulations) as successful_corrections,
                sum(sum(reformulations)) over (partition by query) as reformulations
            from mart_reformulation_daily where {chosen} and next_query <> '' group by query, next_query
        ),
        common as (
            from pairs where corrections >= {_LEAST_CORRECTIONS} and 5 * corrections >= pairs.reformulations
        ),
        queries as (
            select query, sum(searches) as searches, sum(zero_hit_searches) as zero_hit_searches,
                sum(clicked_searches) / sum(searches) as ctr
            from mart_query_daily
            where {chosen} and query in (select query from common union select correction from common)
            group by query
        )
        select common.query, correction, typed.searches, typed.zero_hit_searches, corrections, successful_corrections
        from common
        join queries as typed on typed.query = common.query
        join queries as corrected on corrected.query = correction
        where coalesce(successful_corrections > 0, true)
            and coalesce(2 * corrected.zero_hit_searches < corrected.searches, true)
            and (2 * typed.zero_hit_searches >= typed.searches or 2 * typed.ctr < successful_corrections / corrections)
        qualify row_number() over (partition by common.query order by corrections desc, correction) = 1
        order by corrections desc, common.query limit $limit"""
    return read_rows(db, query, surface=surface, limit=limit)


def synonyms(rows: Iterable[Row]) -> str:
    """Corrections in Solr's synonym format, which Elasticsearch and OpenSearch read too. The typed query is kept."""
    pairs = [(_escaped(row["query"]), _escaped(row["correction"])) for row in rows]
    return "".join(f"{typed} => {typed}, {correction}\n" for typed, correction in pairs)


def _escaped(query: str) -> str:
    """One line, with a backslash before each character that the format gives a meaning."""
    return re.sub(r"[\\,=#]", r"\\\g<0>", " ".join(query.split()))
