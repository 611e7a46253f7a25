"""Charts of metrics, with their labels, legends and tips."""

from collections.abc import Callable, Mapping, Sequence
from datetime import date, timedelta

from serpmart.base.periods import Period
from serpmart.explain.rows import Row
from serpmart.report import charts
from serpmart.report.blocks import Figure
from serpmart.report.charts import Axes, Dot, Series, Shape
from serpmart.report.source import Source
from serpmart.report.wording import Wording

ByDay = Mapping[date, float | None]
# Units whose changes are small beside their level, so that an axis from zero would hide them.
_LEVELS = ("ratio", "score", "position")
# By the status of a day outside its usual range.
SHAPES: dict[str, Shape] = {"alert": "worse", "better": "better"}


def column(history: Mapping[date, Row], name: str) -> dict[date, float]:
    return {day: row[name] for day, row in history.items() if row.get(name) is not None}


def by_number(values: ByDay) -> dict[int, float | None]:
    return {day.toordinal(): value for day, value in values.items()}


def y_label(say: Wording, unit: str) -> Callable[[float], str]:
    """The format of the numbers on a y axis."""

    def label(value: float) -> str:
        if unit == "ratio":
            return f"{100 * value:g}%"
        if suffix := say.term("unit", unit, ""):
            return f"{value:,g}{suffix}"
        for step in reversed(say("unit.large").split()):
            size, suffix = step.split(":")
            if abs(value) >= float(size):
                return f"{value / float(size):,g}{suffix}"
        return f"{value:,g}"

    return lambda value: label(value).replace("-", "−")


def over_days(
    say: Wording,
    title: str,
    unit: str,
    lines: Mapping[str, ByDay],
    period: Period,
    value: str = "",
    dots: Sequence[Dot] = (),
    band: Mapping[date, tuple[float, float]] | None = None,
) -> Figure:
    """A chart of named lines by day, to the end of `period`, which is shaded if it has several days.

    `value` is shown beside the title. A line that is not named by the title is named in a legend.
    """
    days = sorted({day for values in lines.values() for day in values})
    last = max([period.last, *days])
    first = min([last - timedelta(days=6), *days])
    length = (last - first).days
    step = length // 4 + 1 if length < 14 else 7 * (length // 28 + 1)
    ticks = [last - timedelta(days=back) for back in range(0, length + 1, step)]
    axes = Axes({day.toordinal(): say.day(day, "axis") for day in ticks}, y_label(say, unit), unit not in _LEVELS)
    edges = {day.toordinal(): edge for day, edge in (band or {}).items()}
    pens = dict(zip(lines, charts.PENS, strict=False))
    series = [Series(by_number(lines[name]), pen, edges) for name, pen in pens.items()]
    labels = {name: "" if name == title else f"{name}  " for name in pens}
    tips = {
        day.toordinal(): "\n".join(
            [say.day(day), *(label + say.number(lines[name].get(day), unit) for name, label in labels.items())]
        )
        for day in days
    }
    marked = (period.first.toordinal(), period.last.toordinal()) if period.length > 1 else None
    svg = charts.lines(series, (first.toordinal(), last.toordinal()), axes, dots, tips, marked)
    return Figure(title, svg, value, [(name, pen) for name, pen in pens.items() if name != title])


def so_far(source: Source) -> Period:
    """The report's period, up to the last day that was built."""
    return Period(source.first, source.day)


def trend(source: Source, say: Wording, history: Mapping[date, Row], figures: Row, metric: str) -> Figure:
    """One metric, with its usual range where it is watched, and its value in the period's `figures`."""
    values, title = column(source.trend_of(history), metric), say.name(metric, source.cutoff)
    band = {
        day: (row["expected_low"], row["expected_high"])
        for day, row in source.judged(metric).items()
        if None not in (row["expected_low"], row["expected_high"])
    }
    value = say.value(metric, figures.get(metric)) if metric in figures or source.is_one_day else ""
    dots = marked_days(source, metric, values)
    return over_days(say, title, say.unit(metric), {title: values}, so_far(source), value, dots, band)


def trends(source: Source, say: Wording, history: Mapping[date, Row], *metrics: str) -> list[Figure]:
    """A trend for each of these metrics that has a value."""
    figures, recent = source.over(history, source.period), source.trend_of(history)
    return [trend(source, say, history, figures, metric) for metric in metrics if column(recent, metric)]


def marked_days(source: Source, metric: str, values: Mapping[date, float], pen: str = charts.PENS[0]) -> list[Dot]:
    """Dots for the last day, days outside the usual range, and days that may still rise."""
    judged, dots = source.judged(metric), []
    for day, value in values.items():
        status, is_open = judged.get(day, {}).get("status", ""), source.may_grow(metric, day)
        if status in SHAPES or is_open or day == source.day:
            dots.append(Dot(day.toordinal(), value, pen, SHAPES.get(status, "round"), is_open))
    return dots
