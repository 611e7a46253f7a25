"""`mart_click_ranking_daily`: how high the clicked items were ranked."""

from serpmart.base.tables import METRIC_DATE, SURFACE, Column, Table
from serpmart.config import Settings
from serpmart.marts.click_scores import (
    click_metrics,
)
from serpmart.marts.mart import Mart, sql_mart
from serpmart.metrics.search_metric import Total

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
    return [sql_mart(CLICK_RANKING, click_totals=[m for m in click_metrics() if isinstance(m, Total)])]
