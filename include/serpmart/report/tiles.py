"""The headline figures under the verdict."""

from dataclasses import dataclass
from datetime import timedelta

from markupsafe import Markup

from serpmart.report import charts
from serpmart.report.blocks import Tone
from serpmart.report.charts import Series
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


def tiles(source: Source, say: Wording) -> list[Tile]:
    known = [name for name in _HEADLINES if source.figures.get(name) is not None]
    known += [name for name in _STAND_INS if source.figures.get(name)]
    return [_tile(source, say, name) for name in known[: len(_HEADLINES)]]


def _tile(source: Source, say: Wording, metric: str) -> Tile:
    """One metric's tile. It is coloured only if the value is outside its usual range."""
    values, judged = column(source.daily, metric), source.judged(metric).get(source.day, {})
    value, is_open = values[source.day], source.may_grow(metric, source.day)
    tone = _TONES.get(judged.get("status", ""), "")
    earlier = source.week_before if source.week_before in values else max(set(values) - {source.day}, default=None)
    if is_open:
        change, against = "", say("verdict.provisional")
    elif judged.get("expected") is not None:
        change, against = say.change(metric, value, judged["expected"]), say("verdict.against_usual")
    elif earlier:
        change, against = (
            say.change(metric, value, values[earlier]),
            say("verdict.against", day=say.day(earlier, "axis")),
        )
    else:
        change = against = ""
    recent = {day: number for day, number in values.items() if day > source.day - timedelta(days=_SPARK_DAYS)}
    sparkline = None
    if len(recent) > 1:
        last = marked_days(source, metric, {source.day: value})
        sparkline = charts.lines(
            [Series(by_number(recent), charts.GREY)], (min(recent).toordinal(), last[0].x), dots=last
        )
    return Tile(say.name(metric, source.cutoff), say.value(metric, value), change, against, tone, sparkline)
