"""A period's figures against those of the period that it is compared with."""

from dataclasses import dataclass

from serpmart.base.errors import UsageError
from serpmart.base.periods import Period
from serpmart.explain import Explanation, explain
from serpmart.report.source import Source
from serpmart.report.wording import Wording

# The first of these that both periods have is the one whose change is explained.
_LEADS = ("ctr", "zero_hit_rate")


@dataclass(frozen=True)
class Change:
    text: str = ""
    # A total is compared by its daily mean where the periods have it for different numbers of days.
    is_per_day: bool = False


def change(source: Source, say: Wording, metric: str) -> Change:
    """The metric's change. It is empty if the two values can't be compared, as with the users of 3 days and of 7."""
    value, before = source.figures.get(metric), source.figures_before.get(metric)
    if value is None or before is None:
        return Change()
    days, days_before = _known_days(source, metric, source.period), _known_days(source, metric, source.against)
    if source.metrics[metric]["numerator"] or days == days_before:
        return Change(say.change(metric, value, before))
    if source.metrics[metric]["is_additive"] and days and days_before:
        return Change(say.change(metric, value / days, before / days_before), is_per_day=True)
    return Change()


def _known_days(source: Source, metric: str, period: Period) -> int:
    """The published days on which the metric is known. A segment has no row on a day when it had no searches."""
    return sum(source.daily.get(day, {metric: 0}).get(metric) is not None for day in source.published_days(period))


def lead_metric(source: Source) -> str | None:
    both = (source.figures, source.figures_before)
    return next((name for name in _LEADS if all(figures.get(name) is not None for figures in both)), None)


def explain_change(source: Source) -> Explanation | None:
    """Why the lead metric changed. None for the morning report, which explains its alerts instead."""
    if not source.is_compared or not (metric := lead_metric(source)):
        return None
    try:
        periods = source.period, source.against
        return explain(source.db, source.settings, metric, *periods, source.surface, segment=source.segment)
    except UsageError:
        return None
