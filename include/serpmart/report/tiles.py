"""The headline figures under the verdict."""

from dataclasses import dataclass
from datetime import timedelta

from markupsafe import Markup

from serpmart.report import charts
from serpmart.report.blocks import Tone
from serpmart.report.charts import Series
from serpmart.report.comparison import change
from serpmart.report.figures import by_number, column, marked_days
from serpmart.report.source import Source
from serpmart.report.wording import Wording

# Where a headline metric is unknown, the next known one of _STAND_INS is shown.
_HEADLINES = ("searches", "ctr", "ndcg", "zero_hit_rate", "cvr", "revenue_per_search")
_STAND_INS = ("abandon_rate", "search_users", "reformulation_rate", "mean_hits", "mean_latency_ms")
_TONES: dict[str, Tone] = {"alert": "bad", "better": "good"}
_SPARK_DAYS = 14


@dataclass(frozen=True)
class Tile:
    name: str
    value: str
    change: str
    against: str
    tone: Tone
    sparkline: Markup | None
    # What the tone means, in a word.
    badge: str = ""


def tiles(source: Source, say: Wording) -> list[Tile]:
    known = [name for name in _HEADLINES if source.figures.get(name) is not None]
    known += [name for name in _STAND_INS if source.figures.get(name)]
    return [_tile(source, say, name) for name in known[: len(_HEADLINES)]]


def _tile(source: Source, say: Wording, metric: str) -> Tile:
    """One metric's tile. It is coloured only for a day whose value is outside its usual range."""
    tone = "" if source.is_compared else _TONES.get(source.judged(metric).get(source.day, {}).get("status", ""), "")
    has_direction = source.metrics[metric]["better"] != "neither"
    badge = tone and say(f"tile.{tone if has_direction else 'unusual'}")
    compared = (_against_period if source.is_compared else _against_usual)(source, say, metric)
    name, value = say.name(metric, source.cutoff), say.value(metric, source.figures[metric])
    return Tile(name, value, *compared, tone, _sparkline(source, metric), badge)


def _against_usual(source: Source, say: Wording, metric: str) -> tuple[str, str]:
    """The change from the usual value. Without one, from the same weekday or else the day before."""
    if source.may_grow(metric, source.day):
        return "", say("verdict.provisional")
    value, values = source.figures[metric], column(source.daily, metric)
    if (usual := source.judged(metric).get(source.day, {}).get("expected")) is not None:
        return say.change(metric, value, usual), say("verdict.against_usual")
    week_before = source.period.previous().last
    earlier = week_before if week_before in values else max(set(values) - {source.day}, default=None)
    return (say.change(metric, value, values[earlier]), say("verdict.against", day=earlier)) if earlier else ("", "")


def _against_period(source: Source, say: Wording, metric: str) -> tuple[str, str]:
    """The change from the other period, which the page's header names."""
    found, is_open = change(source, say, metric), source.may_grow(metric, source.day)
    if is_open and source.is_one_day:
        return "", say("verdict.provisional")
    if not found.text:
        return "", say("verdict.provisional") * is_open
    if found.is_per_day:
        return found.text, say("tile.per_day")
    before = say("tile.before", value=say.value(metric, source.figures_before[metric]))
    return found.text, say("verdict.provisional") if is_open else before


def _sparkline(source: Source, metric: str) -> Markup | None:
    first = min(source.first, source.day - timedelta(days=_SPARK_DAYS - 1))
    recent = {day: value for day, value in column(source.daily, metric).items() if first <= day <= source.day}
    if len(recent) < 2:
        return None
    series = [Series(by_number(recent), charts.FAINT)]
    if source.is_one_day:
        last = marked_days(source, metric, {source.day: source.figures[metric]})
    else:
        series.append(Series(by_number({day: value for day, value in recent.items() if day in source.period})))
        last = []
    return charts.lines(series, (min(recent).toordinal(), source.day.toordinal()), dots=last)
