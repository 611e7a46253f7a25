"""`mart_system_daily` and `mart_system_hourly`: response time, errors and load, and the state of the index."""

from serpmart.base.days import HOUR, SECOND, day_end, day_start, from_micros
from serpmart.base.tables import METRIC_DATE, SURFACE, AlertFloor, Column, Need, Table
from serpmart.config import Settings
from serpmart.marts.mart import DailyMart, DayContext, Mart, sql_mart
from serpmart.metrics.requests import LATENCY_PERCENTILES, REQUEST_METRICS, count, level, ratio

# fmt: off
_INDEX_METRICS = (
    count("item_count", name_en="Item count", name_ja="アイテム数", needs=Need.ITEMS, is_additive=False,
          description="Items in the catalogue as the day ended."),
    count("indexed_items", name_en="Items indexed", name_ja="インデックス登録数", needs=Need.INDEX_TIMES,
          description="Times that an item reached the index that day."),
    count("peak_index_rate", name_en="Peak index rate", name_ja="毎秒インデックス登録数のピーク", unit="per_second",
          needs=Need.INDEX_TIMES, is_additive=False, description="The most items indexed in one clock second."),
    *(level(f"index_lag_p{p}_seconds", name_en=f"Index lag p{p}", name_ja=f"インデックス反映遅延（{p}パーセンタイル）",
            unit="seconds", needs=Need.INDEX_TIMES, better="lower",
            description=f"The {p}th percentile of indexed_at − updated_at (else created_at), over the items "
                        "indexed that day, interpolated.")
      for p in (50, 95)),
    count("changed_items", name_en="Items changed", name_ja="更新アイテム数", needs=Need.INDEX_TIMES,
          description="Items that were added or changed during the day, up to an hour before its end."),
    count("unindexed_items", name_en="Changes not indexed", name_ja="インデックス未反映数", needs=Need.INDEX_TIMES,
          better="lower", description="Those of them that had not reached the index since, as the day ended."),
    ratio("unindexed_rate", name_en="Share of changes not indexed", name_ja="インデックス未反映率", unit="ratio",
          needs=Need.INDEX_TIMES, better="lower", numerator="unindexed_items", denominator="changed_items",
          alert_floor=AlertFloor(variation=0.3, least_change=1.0, least_amount=0.1),
          description="Changes not indexed ÷ items changed. It shows when indexing stops and no lag can be measured."),
)
# fmt: on

SYSTEM_DAILY = Table(
    "mart_system_daily",
    "Response time, errors, load and indexing, by the day on which requests were served.",
    (METRIC_DATE, *REQUEST_METRICS, *_INDEX_METRICS),
    key=("metric_date",),
)

SYSTEM_HOURLY = Table(
    "mart_system_hourly",
    "Response time, errors and load by hour and surface. An hour with no request has no row.",
    (
        METRIC_DATE,
        Column("hour_start", "timestamp", "When the hour began."),
        Column("hour", "int", "The hour on the workspace's clock, 0 to 23. One comes twice when the clocks go back."),
        SURFACE,
        *REQUEST_METRICS,
    ),
    key=("metric_date", "hour_start", "surface"),
)


def marts(settings: Settings) -> list[Mart]:
    return [
        sql_mart(SYSTEM_DAILY, latency_percentiles=LATENCY_PERCENTILES),
        DailyMart(SYSTEM_HOURLY, _system_hourly, [SYSTEM_HOURLY.name]),
    ]


def _system_hourly(context: DayContext) -> str:
    zone = context.settings.zone
    hours = [
        (day, start, from_micros(start).astimezone(zone).hour, min(HOUR, day_end(day, zone) - start) // SECOND)
        for day in context.days
        for start in range(day_start(day, zone), day_end(day, zone), HOUR)
    ]
    return context.sql(
        SYSTEM_HOURLY.name, hours=hours, columns=REQUEST_METRICS, latency_percentiles=LATENCY_PERCENTILES
    )
