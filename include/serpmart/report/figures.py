"""Charts of metrics, with their labels, legends and tips."""

from collections.abc import Mapping, Sequence
from datetime import date, timedelta

from serpmart.explain.rows import Row
from serpmart.report import charts
from serpmart.report.blocks import Figure
from serpmart.report.charts import Axes, Dot, Series
from serpmart.report.source import Source
from serpmart.report.wording import Wording

ByDay = Mapping[date, float | None]
# Units whose changes are small beside their level, so that an axis from zero would hide them.
_LEVELS = ("ratio", "score", "position")
_STATUS_COLOURS = {"alert": charts.RED, "better": charts.GREEN}


def column(history: Mapping[date, Row], name: str) -> dict[date, float]:
    return {day: row[name] for day, row in history.items() if row.get(name) is not None}


def by_number(values: ByDay) -> dict[int, float | None]:
    return {day.toordinal(): value for day, value in values.items()}


def y_label(say: Wording, unit: str) -> str:
    if unit == "ratio":
        return "format(datum.value, '.3~%')"
    label = "format(datum.value, ',.4~f')"
    if suffix := say.term("unit", unit, ""):
        return f"{label} + '{suffix}'"
    for step in say("unit.large").split():
        start, size, suffix = step.split(":")
        label = f"abs(datum.value) >= {start} ? format(datum.value / {size}, '.3~f') + '{suffix}' : ({label})"
    return label


def over_days(
    source: Source,
    say: Wording,
    title: str,
    unit: str,
    lines: Mapping[str, ByDay],
    dots: Sequence[Dot] = (),
    band: Mapping[date, tuple[float, float]] | None = None,
    has_legend: bool = False,
) -> Figure:
    """A chart of named lines by day. Without a legend, the last day's value is shown beside the title."""
    days = sorted({day for values in lines.values() for day in values})
    first = min(days[0], source.day - timedelta(days=6))
    length = (source.day - first).days
    step = length // 4 + 1 if length < 14 else 7 * (length // 35 + 1)
    ticks = [source.day - timedelta(days=back) for back in range(0, length + 1, step)]
    axes = Axes({day.toordinal(): say.day(day, "axis") for day in ticks}, y_label(say, unit), unit not in _LEVELS)
    edges = {day.toordinal(): edge for day, edge in (band or {}).items()}
    colours = dict(zip(lines, charts.COLOURS, strict=False))
    series = [Series(by_number(lines[name]), colour, band=edges) for name, colour in colours.items()]
    tips = {
        day.toordinal(): "\n".join(
            [say.day(day), *(f"{name}  {say.number(lines[name].get(day), unit)}" for name in colours)]
        )
        for day in days
    }
    svg = charts.lines(series, (first.toordinal(), source.day.toordinal()), axes, dots, tips)
    if has_legend:
        return Figure(title, svg, legend=list(colours.items()))
    return Figure(title, svg, say.number(lines[title].get(source.day), unit))


def trend(source: Source, say: Wording, history: Mapping[date, Row], metric: str) -> Figure:
    """One metric, with its usual range where it is watched."""
    values, title = column(history, metric), say.name(metric, source.cutoff)
    band = {
        day: (row["expected_low"], row["expected_high"])
        for day, row in source.judged(metric).items()
        if None not in (row["expected_low"], row["expected_high"])
    }
    return over_days(source, say, title, say.unit(metric), {title: values}, marked_days(source, metric, values), band)


def trends(source: Source, say: Wording, history: Mapping[date, Row], *metrics: str) -> list[Figure]:
    """A trend for each of these metrics that has a value."""
    return [trend(source, say, history, metric) for metric in metrics if column(history, metric)]


def marked_days(
    source: Source, metric: str, values: Mapping[date, float], colour: str = charts.COLOURS[0]
) -> list[Dot]:
    """Dots for the last day, days outside the usual range, and days that may still rise."""
    judged, dots = source.judged(metric), []
    for day, value in values.items():
        status, is_open = judged.get(day, {}).get("status", ""), source.may_grow(metric, day)
        if status in _STATUS_COLOURS or is_open or day == source.day:
            dots.append(Dot(day.toordinal(), value, _STATUS_COLOURS.get(status, colour), is_open))
    return dots
