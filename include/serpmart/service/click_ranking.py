"""`mart_click_ranking_daily`: how high the clicked items were ranked."""

from serpmart.base.tables import METRIC_DATE, SURFACE, Column, Table
from serpmart.config import Settings
from serpmart.engines.sql import identifier
from serpmart.marts.click_scores import (
    CLICK_SCORES,
    PATTERN_SCORES,
    SEARCH_PATTERNS,
    click_metrics,
    cutoff_rows,
    score_patterns,
    search_score,
)
from serpmart.marts.mart import DailyMart, DayContext, Mart
from serpmart.metrics.search_metric import Total, with_ratios

CLICK_RANKING = Table(
    "mart_click_ranking_daily",
    "Ranking quality as clicks show it, by day, surface and cutoff. Filter on one k.",
    (
        METRIC_DATE,
        SURFACE,
        Column("k", "int", "The cutoff: only this many top positions count."),
        Column("searches", "bigint", "Counted searches, the same for every k."),
        *click_metrics(),
    ),
    key=("metric_date", "surface", "k"),
)


def marts(settings: Settings) -> list[Mart]:
    return [DailyMart(CLICK_RANKING, _click_ranking)]


def _click_ranking(context: DayContext) -> str:
    score_patterns(context)
    scores = ", ".join(f"{search_score(score.name)} as {identifier(score.name)}" for score in CLICK_SCORES)
    sums = ", ".join(f"sum(weight * {m.per_search}) as {m.name}" for m in click_metrics() if isinstance(m, Total))
    totals = f"""
        select search_date as metric_date, surface, k, sum(weight) as searches, {sums}
        from (
            select search_date, surface, cutoffs.k, weight, {scores}
            from (
                select search_date, surface, pattern_id, is_rankable, count(*) as weight
                from {SEARCH_PATTERNS}
                group by search_date, surface, pattern_id, is_rankable
            ) as patterns
            cross join ({cutoff_rows(context.settings.definitions.cutoffs)}) as cutoffs
            left join {PATTERN_SCORES} as scores on scores.pattern_id = patterns.pattern_id and scores.k = cutoffs.k
        ) as scored
        group by search_date, surface, k"""
    return with_ratios(click_metrics(), totals)
