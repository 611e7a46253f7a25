"""A sample of the queries that users typed, with weights, so that a weighted mean estimates the mean search."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import timedelta
from typing import TYPE_CHECKING

import duckdb

from serpmart.base.errors import DataError
from serpmart.base.periods import Period
from serpmart.engines.sql import is_in, literal

if TYPE_CHECKING:
    import numpy as np

BANDS = ("head", "torso", "tail")
_DEFAULT_DAYS = 28
# Nobody typed these placeholders, so an engine has no meaningful answer to them.
_IS_MASKED = r"regexp_matches(query, '\[(email|phone|card|digits)\]')"
# As in mart_query_daily, but over the period. The digest orders equally frequent queries by the seed.
_BANDED = f"""
    create temp table banded as
    with totals as (
        select query, cast(sum(searches) as bigint) as searches from mart_query_daily
        where surface = $surface and metric_date between $first and $last and query <> '' and not {_IS_MASKED}
        group by query
    ),
    volumes as (
        select searches, sum(sum(searches)) over (order by searches desc) - sum(searches) as ahead,
            sum(sum(searches)) over () as total
        from totals group by searches
    )
    select query, searches, if(searches = 1, 2, cast(ahead * 3 // total as int)) as band,
        row_number() over (order by searches desc, md5_number($seed || ':' || query), query) - 1 as number
    from totals join volumes using (searches)"""


@dataclass(frozen=True)
class Sample:
    rows: str  # a query of query, typed, band, searches and weight
    summary: str


def sample_queries(db: duckdb.DuckDBPyConnection, surface: str, period: Period | None, size: int, seed: int) -> Sample:
    """Sample from a warehouse. By default the period is the latest 28 days."""
    import numpy as np
    import pyarrow as pa

    period = period or _latest_days(db)
    db.execute(_BANDED, {"surface": surface, "first": period.first, "last": period.last, "seed": str(seed)})
    found = db.execute("select searches, band from banded order by number").fetchnumpy()
    searches, bands = found["searches"], found["band"]
    if not len(searches):
        surfaces = db.execute("select distinct surface from mart_query_daily where query <> '' order by 1").fetchall()
        names = [name for (name,) in surfaces]
        others = f" There are queries on: {', '.join(names)}." if names and surface not in names else ""
        raise DataError(f"No queries of the surface '{surface}' are published for {period}.{others}")
    numbers, weights = draw(searches, bands, size, seed)
    db.register("drawn", pa.table({"number": numbers, "weight": weights}))
    queries = [query for (query,) in db.execute("select query from banded join drawn using (number)").fetchall()]
    typed = commonest_spellings(db, queries, period, surface)
    db.register("spellings", pa.table({"query": queries, "typed": [typed.get(query, query) for query in queries]}))
    counts = ", ".join(
        f"{count:,} {band}" for band, count in zip(BANDS, np.bincount(bands[numbers], minlength=3), strict=True)
    )
    return Sample(
        f"""select query, typed, {list(BANDS)}[band + 1] as band, searches, weight
        from banded join drawn using (number) join spellings using (query) order by number""",
        f"{len(numbers):,} of {len(searches):,} queries ({counts}), for {searches.sum():,} searches of {period}.",
    )


def draw(searches: "np.ndarray", bands: "np.ndarray", size: int, seed: int) -> tuple["np.ndarray", "np.ndarray"]:
    """Return the positions of the drawn queries, and their weights, which sum to 1.

    Within its band, a query's chance follows its searches. Its weight is its share of the searches ÷ that chance.
    """
    import numpy as np

    random, members = np.random.default_rng(seed), [np.flatnonzero(bands == band) for band in np.unique(bands)]
    places, weights, left = [], [], size
    # The bands have equal places. One with too few queries leaves its other places to the larger ones.
    for done, band in enumerate(sorted(members, key=len)):
        count = min(len(band), left // (len(members) - done))
        chances = _chances(searches[band], count)
        # Evenly spaced points from a random start hit each query with exactly its chance, and none twice.
        hits = np.searchsorted(np.cumsum(chances)[:-1], random.random() + np.arange(count), side="right")
        places.append(band[hits])
        weights.append(searches[band[hits]] / chances[hits] / searches.sum())
        left -= count
    return np.concatenate(places), np.concatenate(weights)


def _chances(searches: "np.ndarray", count: int) -> "np.ndarray":
    """Chances that sum to `count`, in proportion to the searches but at most 1. The searches are in falling order."""
    import numpy as np

    from_here = np.cumsum(searches[::-1])[::-1][:count]
    certain = int(np.sum(searches[:count] * (count - np.arange(count)) >= from_here))
    return np.concatenate([np.ones(certain), searches[certain:] * (count - certain) / max(searches[certain:].sum(), 1)])


def commonest_spellings(
    db: duckdb.DuckDBPyConnection, queries: Sequence[str], period: Period, surface: str | None = None
) -> dict[str, str]:
    """How users most often typed each query. A query is missing where its days' facts have been dropped."""
    rows = db.execute(f"""
        select query, first(query_raw order by pages desc, query_raw)
        from (
            select query, query_raw, count(*) as pages from fct_serp
            where search_date between {literal(period.first)} and {literal(period.last)} and is_counted
                and {is_in("query", queries)} and {f"surface = {literal(surface)}" if surface else "true"}
            group by all
        )
        group by query""")
    return {query: typed for query, typed in rows.fetchall() if typed}


def _latest_days(db: duckdb.DuckDBPyConnection) -> Period:
    ((first, last),) = db.execute("select min(metric_date), max(metric_date) from mart_search_daily").fetchall()
    if last is None:
        raise DataError("No day with searches is published yet.")
    return Period(max(first, last - timedelta(days=_DEFAULT_DAYS - 1)), last)
