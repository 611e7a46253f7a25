"""The metrics of the requests that the search system served."""

from functools import partial

from serpmart.base.tables import AlertFloor, Metric, Need
from serpmart.metrics.search_metric import Ratio

count = partial(Metric, type="bigint", family="system", unit="count", is_additive=True)
level = partial(Metric, type="double", family="system")
ratio = partial(Ratio, type="double", family="system")

LATENCY_PERCENTILES = (50, 95, 99)
# For faults that come in bursts: only a doubling raises an alert.
BURSTY = AlertFloor(variation=0.3, least_change=1.0)

# fmt: off
ERROR_RATE = ratio("error_rate", name_en="Error rate", name_ja="エラー率", unit="ratio", better="lower",
                   numerator="failed_requests", denominator="requests", alert_floor=BURSTY,
                   description="Failed requests ÷ requests.")
REQUEST_METRICS = (
    count("requests", name_en="Requests", name_ja="リクエスト数", description="Pages served, bots and failures too."),
    count("failed_requests", name_en="Failed requests", name_ja="エラー数", better="lower", alert_floor=BURSTY,
          description="Requests logged with is_failed."),
    ERROR_RATE,
    *(level(f"latency_p{p}_ms", name_en=f"Latency p{p}", name_ja=f"応答時間（{p}パーセンタイル）", unit="milliseconds",
            needs=Need.LATENCY, better="lower",
            description=f"The {p}th percentile of the requests' latencies, interpolated.")
      for p in LATENCY_PERCENTILES),
    count("period_seconds", name_en="Length of the period", name_ja="期間の秒数", unit="seconds", is_additive=False,
          description="The seconds in the day or hour. A day has 23 or 25 hours where the clocks change."),
    ratio("mean_qps", name_en="Mean QPS", name_ja="平均QPS", unit="per_second", numerator="requests",
          denominator="period_seconds", description="Requests ÷ the length of the period."),
    count("peak_qps", name_en="Peak QPS", name_ja="ピークQPS", unit="per_second", is_additive=False,
          description="The most requests in one clock second."),
)
# fmt: on
