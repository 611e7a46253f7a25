"""`mart_suggestion_daily`: how often suggested queries are accepted, and how the searches that they start do."""

from serpmart.base.tables import METRIC_DATE, SURFACE, Metric, Need, Table
from serpmart.config import Settings
from serpmart.marts.mart import Mart, sql_mart
from serpmart.metrics.registry import cases, ratio

# A search is started by a suggestion if it comes this soon after the click. Clocks differ, so it may be just before.
SECONDS_AFTER, SECONDS_BEFORE = 30, 2

# fmt: off
_METRICS: tuple[Metric, ...] = (
    cases("suggestion_lists", name_en="Suggestion lists", name_ja="サジェスト表示回数", per_search="1",
          description="Lists of suggestions. One that typing replaced is not counted."),
    cases("accepted_lists", name_en="Accepted lists", name_ja="サジェスト選択回数", needs=Need.CLICKS, better="higher",
          per_search="cast(clicks > 0 as int)", description="Lists of suggestions with a click."),
    ratio("acceptance_rate", name_en="Acceptance rate", name_ja="サジェスト選択率", needs=Need.CLICKS, better="higher",
          numerator="accepted_lists", denominator="suggestion_lists", description="Accepted lists ÷ lists."),
    cases("started_searches", name_en="Started searches", name_ja="サジェスト経由の検索数", needs=Need.CLICKS,
          per_search="1", description=f"The user's first search within {SECONDS_AFTER} seconds of such a click."),
    cases("clicked_started_searches", name_en="Started searches with a click", needs=Need.CLICKS, better="higher",
          name_ja="クリックされたサジェスト経由の検索数", per_search="cast(clicks > 0 as int)",
          description="Those with a click."),
    ratio("started_ctr", name_en="CTR of started searches", name_ja="サジェスト経由のクリック率", needs=Need.CLICKS,
          numerator="clicked_started_searches", denominator="started_searches", better="higher",
          description="Started searches with a click ÷ started searches."),
    cases("zero_hit_started_searches", name_en="Started searches with no hit", needs=Need.HITS_OR_LISTS,
          name_ja="ゼロ件ヒットのサジェスト経由の検索数", per_search="cast(is_zero_hit as int)", better="lower",
          description="Those that found nothing."),
    cases("converted_started_searches", name_en="Started searches with a conversion", needs=Need.CONVERSIONS,
          name_ja="コンバージョンしたサジェスト経由の検索数", per_search="cast(conversions > 0 as int)",
          better="higher", description="Those with a conversion."),
)
# fmt: on

SUGGESTION_DAILY = Table(
    "mart_suggestion_daily",
    "Suggested queries by day and surface, for the surfaces in definitions.suggestion_surfaces.",
    (METRIC_DATE, SURFACE, *_METRICS),
    key=("metric_date", "surface"),
)


def marts(settings: Settings) -> list[Mart]:
    of_started = [metric for metric in _METRICS if metric.name.endswith("started_searches")]
    return [
        sql_mart(SUGGESTION_DAILY, of_started=of_started, seconds_after=SECONDS_AFTER, seconds_before=SECONDS_BEFORE)
    ]
