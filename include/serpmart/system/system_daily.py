"""`mart_system_daily` and `mart_system_hourly`: response time, errors and load, and the state of the index."""

from functools import partial

from serpmart.base.days import HOUR, SECOND, day_end, day_start, from_micros
from serpmart.base.tables import METRIC_DATE, SURFACE, Column, Metric, Table
from serpmart.config import Settings
from serpmart.engines.sql import literal
from serpmart.marts.as_of import day_bounds
from serpmart.marts.mart import DailyMart, DayContext, Mart
from serpmart.metrics.search_metric import Ratio, with_ratios

count = partial(Metric, type="bigint", family="system", unit="count", is_additive=True)
level = partial(Metric, type="double", family="system")
ratio = partial(Ratio, type="double", family="system")

_LATENCY_PERCENTILES = (50, 95, 99)
_LAG_PERCENTILES = (50, 95)

# fmt: off
ERROR_RATE = ratio("error_rate", name_en="Error rate", name_ja="エラー率", unit="ratio", better="lower",
                   numerator="failed_requests", denominator="requests", description="Failed requests ÷ requests.")
_REQUEST_METRICS = (
    count("requests", name_en="Requests", name_ja="リクエスト数", description="Pages served, bots and failures too."),
    count("failed_requests", name_en="Failed requests", name_ja="エラー数", better="lower",
          description="Requests logged with is_failed."),
    ERROR_RATE,
    *(level(f"latency_p{p}_ms", name_en=f"Latency p{p}", name_ja=f"応答時間（{p}パーセンタイル）", unit="milliseconds",
            needs="latency_ms", better="lower",
            description=f"The {p}th percentile of the requests' latencies, interpolated.")
      for p in _LATENCY_PERCENTILES),
    count("period_seconds", name_en="Length of the period", name_ja="期間の秒数", unit="seconds", is_additive=False,
          description="The seconds in the day or hour. A day has 23 or 25 hours where the clocks change."),
    ratio("mean_qps", name_en="Mean QPS", name_ja="平均QPS", unit="per_second", numerator="requests",
          denominator="period_seconds", description="Requests ÷ the length of the period."),
    count("peak_qps", name_en="Peak QPS", name_ja="ピークQPS", unit="per_second", is_additive=False,
          description="The most requests in one clock second."),
)
_INDEX_METRICS = (
    count("item_count", name_en="Item count", name_ja="アイテム数", needs="items", is_additive=False,
          description="Items in the catalogue as the day ended."),
    count("indexed_items", name_en="Items indexed", name_ja="インデックス登録数", needs="indexed_at",
          description="Times that an item reached the index that day."),
    count("peak_index_rate", name_en="Peak index rate", name_ja="毎秒インデックス登録数のピーク", unit="per_second",
          needs="indexed_at", is_additive=False, description="The most items indexed in one clock second."),
    *(level(f"index_lag_p{p}_seconds", name_en=f"Index lag p{p}", name_ja=f"インデックス反映遅延（{p}パーセンタイル）",
            unit="seconds", needs="indexed_at", better="lower",
            description=f"The {p}th percentile of indexed_at less updated_at (else created_at), over the items "
                        "indexed that day, interpolated.")
      for p in _LAG_PERCENTILES),
    count("changed_items", name_en="Items changed", name_ja="更新アイテム数", needs="indexed_at",
          description="Items that were added or changed during the day, up to an hour before its end."),
    count("unindexed_items", name_en="Changes not indexed", name_ja="インデックス未反映数", needs="indexed_at",
          better="lower", description="Those of them that had not reached the index since, as the day ended."),
    ratio("unindexed_rate", name_en="Share of changes not indexed", name_ja="インデックス未反映率", unit="ratio",
          needs="indexed_at", better="lower", numerator="unindexed_items", denominator="changed_items",
          description="Changes not indexed ÷ items changed. It shows a stall, in which no lag can be measured."),
)
# fmt: on

SYSTEM_DAILY = Table(
    "mart_system_daily",
    "Response time, errors, load and indexing, by the day on which requests were served.",
    (METRIC_DATE, *_REQUEST_METRICS, *_INDEX_METRICS),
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
        *_REQUEST_METRICS,
    ),
    key=("metric_date", "hour_start", "surface"),
)


def marts(settings: Settings) -> list[Mart]:
    return [DailyMart(SYSTEM_DAILY, _system_daily), DailyMart(SYSTEM_HOURLY, _system_hourly)]


def _percentiles(value: str, percentiles: tuple[int, ...], name: str) -> str:
    return ", ".join(
        f"percentile_cont({p / 100}) within group (order by {value}) as {name.format(p)}" for p in percentiles
    )


def _with_peak(rows: str, keys: str, totals: str, moment: str, peak: str) -> str:
    """Totals of a query by keys, beside the most rows that it has in one second."""
    return f"""
        select * from (select {keys}, {totals} from ({rows}) as timed group by {keys}) as totals
        join (
            select {keys}, max(in_second) as {peak}
            from (
                select {keys}, count(*) as in_second from ({rows}) as timed group by {keys}, floor({moment} / {SECOND})
            ) as seconds
            group by {keys}
        ) as peaks using ({keys})"""


def _load(requests: str, keys: str) -> str:
    totals = "count(*) as requests, count(case when is_failed then 1 end) as failed_requests, "
    totals += _percentiles("latency_ms", _LATENCY_PERCENTILES, "latency_p{}_ms")
    return _with_peak(requests, keys, totals, "served_us", "peak_qps")


def _changes(days: str, indexed: str) -> str:
    """A version that starts with the day is from a dump, which doesn't tell when it changed."""
    return f"""
        select metric_date, count(*) as changed, count(case when last_indexed_us >= last_changed_us then 1 end) as done
        from (
            select metric_date, item_id, max(valid_from_us) as last_changed_us
            from ref_items join ({days}) as days on valid_from_us > start_us and valid_from_us < end_us - {HOUR}
            group by metric_date, item_id
        ) as changes
        left join (
            select metric_date, item_id, max(indexed_us) as last_indexed_us from ({indexed}) as indexed
            group by metric_date, item_id
        ) as arrivals using (metric_date, item_id)
        group by metric_date"""


def _system_daily(context: DayContext) -> str:
    days = day_bounds(context)
    indexed = f"select * from ref_indexing join ({days}) as days on indexed_us >= start_us and indexed_us < end_us"
    lags = _percentiles(f"(indexed_us - changed_us) / {SECOND}", _LAG_PERCENTILES, "index_lag_p{}_seconds")
    totals = f"""
        select served.*, (end_us - start_us) / {SECOND} as period_seconds, item_count,
            coalesce(indexed_items, case when known_us < end_us then 0 end) as indexed_items,
            coalesce(peak_index_rate, case when known_us < end_us then 0 end) as peak_index_rate,
            case when known_us < end_us then coalesce(changed, 0) end as changed_items,
            case when known_us < end_us then coalesce(changed - done, 0) end as unindexed_items,
            {", ".join(f"index_lag_p{p}_seconds" for p in _LAG_PERCENTILES)}
        from ({_load("select * from run_request", "metric_date")}) as served
        join ({days}) as days using (metric_date)
        left join (
            {_with_peak(indexed, "metric_date", f"count(*) as indexed_items, {lags}", "indexed_us", "peak_index_rate")}
        ) as indexed using (metric_date)
        left join ({_changes(days, indexed)}) as changes using (metric_date)
        left join (
            select metric_date, count(case when valid_to_us >= end_us then 1 end) as item_count
            from ref_items join ({days}) as days on valid_from_us < end_us and valid_to_us > start_us
            group by metric_date
        ) as catalogue using (metric_date)
        cross join (select min(valid_from_us) as known_us from ref_inputs where input = 'indexed_at') as known"""
    return with_ratios((*_REQUEST_METRICS, *_INDEX_METRICS), totals)


def _system_hourly(context: DayContext) -> str:
    zone = context.settings.zone
    hours = ", ".join(
        f"({literal(day)}, {start}, {from_micros(start).astimezone(zone).hour}, {min(HOUR, end - start) // SECOND})"
        for day, end in ((day, day_end(day, zone)) for day in context.days)
        for start in range(day_start(day, zone), end, HOUR)
    )
    requests = f"""
        select run_request.*, served_us - (served_us - start_us) % {HOUR} as hour_us
        from run_request join ({day_bounds(context)}) as days using (metric_date)"""
    totals = f"""
        select *, timestamp_micros(hour_us) as hour_start
        from ({_load(requests, "metric_date, hour_us, surface")}) as served
        join (values {hours}) as hours (metric_date, hour_us, hour, period_seconds) using (metric_date, hour_us)"""
    return with_ratios(_REQUEST_METRICS, totals)
