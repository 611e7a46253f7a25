"""Queries whose click-through rate fell when their results changed, and has not recovered.

An alert compares a day with the days just before it, so a lasting fall soon becomes its normal. This list compares
with the days before the fall, for as long as the history reaches back to them.
"""

from dataclasses import dataclass
from datetime import date, timedelta

from serpmart.base.periods import Period
from serpmart.base.queries import normalize_query
from serpmart.config import Settings
from serpmart.engines.sql import is_in, literal
from serpmart.explain.result_changes import ResultChanges, result_changes
from serpmart.explain.rows import Connection, read_rows
from serpmart.explain.scope import within

HISTORY_DAYS = 90
MOST_LISTED = 10
# Each surface's commonest queries of the last week are watched.
_WATCHED_QUERIES = 500
_BASELINE_DAYS, _LEAST_BASELINE_DAYS = 14, 3
_LEAST_FALL = 0.25
# Hundreds of queries are each tested at every day, and one user's searches are alike, so the bar is high.
_STANDARD_ERRORS = 6
# The present state is that of the latest days that have this many searches.
_RECENT_SEARCHES = 100
_LEAST_ZERO_HIT_RISE = 0.2


@dataclass(frozen=True)
class BrokenQuery:
    """`before` is the CTR in `against`, the days before the fall. `after` is the CTR since."""

    surface: str
    query: str
    since: date
    before: float
    after: float
    daily_click_loss: float
    # The latest days, whose results `changes` compares with those of `against`.
    period: Period
    against: Period
    changes: ResultChanges
    # The share of the latest searches that found nothing, if that is what rose.
    zero_hit_rate: float | None


def broken_queries(db: Connection, settings: Settings, day: date, surface: str | None = None) -> list[BrokenQuery]:
    """The queries that are broken as of a day, those that lose most clicks first."""
    found = []
    for fall in read_rows(db, _falls(settings, day, surface)):
        period, against = Period(fall["recent_from"], day), Period(fall["first_before"], fall["last_before"])
        changes = result_changes(db, fall["surface"], fall["query"], period, against)
        finds_nothing = (fall["zero_hit_rise"] or 0) >= _LEAST_ZERO_HIT_RISE
        if finds_nothing or (changes.named and (changes.change or 0) < 0):
            figures = {key: fall[key] for key in ("surface", "query", "since", "before", "after", "daily_click_loss")}
            figures["zero_hit_rate"] = fall["zero_hit_rate"] if finds_nothing else None
            found.append(BrokenQuery(**figures, period=period, against=against, changes=changes))
    return found


def _falls(settings: Settings, day: date, surface: str | None) -> str:
    """The query of the clearest fall in each watched query's CTR, if its latest days are still low."""
    history, week = (Period(day - timedelta(days=days - 1), day) for days in (HISTORY_DAYS, 7))
    special = [one for one in history.days if settings.alerts.special_day(one) is not None]
    accepted = [normalize_query(query) or "" for query in settings.alerts.accepted_queries]
    return f"""
        with watched as (
            select surface, query from mart_query_daily
            where {within(week)} and query <> '' and not ({is_in("query", accepted)})
                and {f"surface = {literal(surface)}" if surface else "true"}
            group by surface, query
            qualify row_number() over (partition by surface order by sum(searches) desc, query) <= {_WATCHED_QUERIES}
        ),
        days as (
            select surface, query, metric_date as since,
                count(*) over earlier as days_before, min(metric_date) over earlier as first_before,
                max(metric_date) over earlier as last_before,
                sum(searches) over earlier as searches_before, sum(searches) over later as searches_after,
                sum(clicked_searches) over earlier / searches_before as before,
                sum(clicked_searches) over later / searches_after as after,
                sum(zero_hit_searches) over earlier / searches_before as zero_hit_rate_before,
                sum(zero_hit_searches) over later / searches_after as zero_hit_rate,
                (before * searches_before + after * searches_after) / (searches_before + searches_after) as pooled,
                pooled * (1 - pooled) * (1 / searches_before + 1 / searches_after) as variance,
                (before - after) / sqrt(nullif(greatest(variance, 0), 0)) as z
            from mart_query_daily semi join watched using (surface, query)
            where {within(history)} and not ({is_in("metric_date", special)}) and clicked_searches is not null
            window by_day as (partition by surface, query order by metric_date),
                earlier as (by_day rows between {_BASELINE_DAYS} preceding and 1 preceding),
                later as (by_day rows between current row and unbounded following)
        ),
        falls as (
            from days
            where days_before >= {_LEAST_BASELINE_DAYS} and z >= {_STANDARD_ERRORS}
                and after <= {1 - _LEAST_FALL} * before
            qualify row_number() over (partition by surface, query order by z desc, since) = 1
        ),
        latest as (
            select falls.* replace (recent.zero_hit_rate as zero_hit_rate), recent.since as recent_from,
                recent.after as recent_ctr, recent.zero_hit_rate - falls.zero_hit_rate_before as zero_hit_rise,
                (falls.before - falls.after) * falls.searches_after / ({literal(day)} - falls.since + 1)
                    as daily_click_loss
            from falls join days as recent using (surface, query)
            where recent.since = falls.since
                or (recent.since > falls.since and recent.searches_after >= {_RECENT_SEARCHES})
            qualify row_number() over (partition by surface, query order by recent.since desc) = 1
        )
        from latest where recent_ctr < before - (before - after) / 4
        order by daily_click_loss desc, surface, query limit {MOST_LISTED}"""
