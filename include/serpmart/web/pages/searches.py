"""The rows that the pages about queries add up: a mart's, or the facts' where a segment is chosen."""

from collections.abc import Sequence

from serpmart.base.periods import Period
from serpmart.base.queries import HIRAGANA, KATAKANA, normalize_query
from serpmart.base.tables import NO_VALUE
from serpmart.explain.scope import Segment, searches_in, within
from serpmart.metrics.registry import BUILT_IN
from serpmart.metrics.search_metric import Total
from serpmart.report.blocks import Note
from serpmart.service.segment_daily import segment_value
from serpmart.web.view import View


def comparable(view: View, text: str) -> str:
    """Typed text in the form that the marts hold queries in."""
    text = normalize_query(text)
    return text.translate(str.maketrans(KATAKANA, HIRAGANA)) if view.settings.definitions.fold_kana else text


def query_totals(view: View, metrics: Sequence[str], *periods: Period, query: str | None = None) -> str:
    """The query of the totals behind these metrics, by `metric_date` and `query`, for one query or all."""
    if view.segment:
        parts = {view.metrics[name][part] or name for name in metrics for part in ("numerator", "denominator")}
        totals = [f"{m.aggregate} as {m.name}" for m in BUILT_IN if isinstance(m, Total) and m.name in parts]
        return f"""
            select search_date as metric_date, coalesce(query, '') as query, {", ".join(totals)}
            from ({_searches(view, view.segment, periods, query)}) group by 1, 2"""
    days = " or ".join(map(within, periods))
    return f"from mart_query_daily where surface = $surface and ({days}){' and query = $query' * (query is not None)}"


def reformulations(view: View) -> str:
    """The query of the period's rows of mart_reformulation_daily."""
    if view.segment:
        return f"""
            select coalesce(query, '') as query, next_query, 1 as reformulations,
                cast(is_next_clicked as int) as successful_reformulations
            from ({_searches(view, view.segment, [view.period])}) where next_query is not null"""
    return f"from mart_reformulation_daily where surface = $surface and {within(view.period)}"


def _searches(view: View, segment: Segment, periods: Sequence[Period], query: str | None = None) -> str:
    if segment[0] == "query_band":
        return searches_in(view.surface, periods, query, segment)
    # Only a query's band needs the join with the mart, which doubles the time.
    days = " or ".join(within(period, "search_date") for period in periods)
    return f"""
        from fct_search where surface = $surface and ({days}){" and coalesce(query, '') = $query" * (query is not None)}
            and coalesce({segment_value(segment[0])}, '{NO_VALUE}') = $segment"""


def expired_facts(view: View) -> Note | None:
    """A note if a segment is chosen, and either period has a day whose facts are no longer kept."""
    if not view.segment:
        return None
    kept_from = view.snapshot.first_day_with_facts
    if any(day < kept_from for period in (view.period, view.against) for day in view.published(period)[:1]):
        return Note(view.say("web.expired", day=kept_from), tone="warn")
    return None
