"""Charts as inline SVG. They are written directly: a page has about 35, and must be ready in a fraction of a second."""

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import groupby
from typing import Literal

from markupsafe import Markup, escape

# Each is a class in style.css, with a colour and a pattern of dashes.
PENS = ("pen1", "pen2", "pen3", "pen4", "pen5")
# `guide` is for what a line is compared with, and `faint` for a sparkline.
GUIDE, FAINT = "guide", "faint"

# A third of a desktop page is as wide as a phone, so one size fits both. `.tips` in style.css has the same margins.
_WIDTH, _HEIGHT, _LEFT, _RIGHT, _TOP, _BOTTOM = 320, 150, 44, 16, 8, 20
_STRIP_WIDTH, _STRIP_HEIGHT = 200, 24
Points = Mapping[int, float | None]
_Scale = Callable[[float], float]
Shape = Literal["round", "worse", "better"]
_SHAPES: dict[Shape, str] = {
    "round": "m-3 0a3 3 0 1 0 6 0a3 3 0 1 0-6 0",
    "worse": "m-3.5-3.5l7 7m0-7l-7 7",
    "better": "m0-4.5l4.5 4.5-4.5 4.5-4.5-4.5z",
}


@dataclass(frozen=True)
class Series:
    points: Points
    pen: str = PENS[0]
    band: Mapping[int, tuple[float, float]] = field(default_factory=dict)


@dataclass(frozen=True)
class Dot:
    x: int
    y: float
    pen: str = PENS[0]
    shape: Shape = "round"
    is_hollow: bool = False


@dataclass(frozen=True)
class Axes:
    ticks: Mapping[int, str]
    y_label: Callable[[float], str]
    is_from_zero: bool = True


def lines(
    series: Sequence[Series],
    span: tuple[int, int],
    axes: Axes | None = None,
    dots: Sequence[Dot] = (),
    tips: Mapping[int, str] | None = None,
    marked: tuple[int, int] | None = None,
) -> Markup:
    """Lines over whole numbers, broken where one is missing. Without axes, a sparkline.

    A tip shows when its x is pointed at or tapped. The range `marked` is shaded.
    """
    low, high = _y_span(series, bool(axes and axes.is_from_zero))
    # Each x has a column of the same width, with its point in the middle.
    columns = span[0] - 0.5, span[1] + 0.5
    if not axes:
        marks = _marks(series, dots, _scale(columns, (0, 150)), _scale((low, high), (31, 5)))
        return Markup(_svg(150, 36, marks))
    levels, floor = _round_levels(low, high), _HEIGHT - _BOTTOM
    x, y = _scale(columns, (_LEFT, _WIDTH - _RIGHT)), _scale((levels[0], levels[-1]), (floor, _TOP))
    parts = []
    if marked:
        left, right = x(max(marked[0], span[0]) - 0.5), x(min(marked[1], span[1]) + 0.5)
        parts.append(f'<path class="marked" d="M{left:g} {_TOP}H{right:g}V{floor}H{left:g}z"/>')
    for level in levels:
        parts.append(f'<path class="level" d="M{_LEFT} {y(level):g}H{_WIDTH - _RIGHT}"/>')
        parts.append(f'<text class="y" x="{_LEFT - 6}" y="{y(level) + 4:g}">{escape(axes.y_label(level))}</text>')
    parts += [f'<text x="{x(at):g}" y="{_HEIGHT - 3}">{escape(text)}</text>' for at, text in axes.ticks.items()]
    svg = _svg(_WIDTH, _HEIGHT, [*parts, *_marks(series, dots, x, y)])
    return Markup(f'<div class="chart">{svg}{_tips(tips, span) if tips else ""}</div>')


def _marks(series: Sequence[Series], dots: Sequence[Dot], x: _Scale, y: _Scale) -> list[str]:
    def through(points: Iterable[tuple[int, float]]) -> str:
        return "M" + "L".join(f"{x(at):g} {y(value):g}" for at, value in points)

    marks, lone = [], []
    for one in series:
        for run in _runs(one.band):
            edge = [(at, one.band[at][0]) for at in run] + [(at, one.band[at][1]) for at in reversed(run)]
            marks.append(f'<path class="band {one.pen}" d="{through(edge)}z"/>')
        known = {at: value for at, value in one.points.items() if value is not None}
        runs = _runs(known)
        path = "".join(through((at, known[at]) for at in run) for run in runs if len(run) > 1)
        marks.append(f'<path class="stroke {one.pen}" d="{path}"/>')
        lone += [Dot(run[0], known[run[0]], one.pen) for run in runs if len(run) == 1]
    for dot in (*lone, *dots):
        classes = f"dot {dot.pen} {dot.shape}" + " hollow" * dot.is_hollow
        marks.append(f'<path class="{classes}" d="M{x(dot.x):g} {y(dot.y):g}{_SHAPES[dot.shape]}"/>')
    return marks


def _runs(xs: Iterable[int]) -> list[list[int]]:
    """Split whole numbers into runs of consecutive ones."""
    return [[at for _, at in run] for _, run in groupby(enumerate(sorted(xs)), lambda pair: pair[1] - pair[0])]


def _tips(tips: Mapping[int, str], span: tuple[int, int]) -> str:
    """A column over each x. A tap gives it the focus, and style.css then shows its text. Tab stops at the last one."""
    last = max(tips)
    columns = (
        f'<i tabindex="{0 if at == last else -1}" data-tip="{escape(tips[at])}"></i>' if at in tips else "<i></i>"
        for at in range(span[0], span[1] + 1)
    )
    return f'<div class="tips">{"".join(columns)}</div>'


def _y_span(series: Sequence[Series], is_from_zero: bool) -> tuple[float, float]:
    """The range of the y axis. It is at least a fifth of the values' level, so that small changes look small."""
    values = [value for one in series for value in one.points.values() if value is not None]
    values += [edge for one in series for edges in one.band.values() for edge in edges]
    low, high = min(values, default=0), max(values, default=0)
    if low == high == 0:
        return 0, 1
    if is_from_zero:
        return min(low, 0), max(high, 0)
    slack = max(0.2 * abs(low + high) / 2 - (high - low), 0) / 2
    return low - slack, min(high + slack, 1) if high <= 1 else high + slack


def _round_levels(low: float, high: float) -> list[float]:
    """About five round numbers, evenly spaced, from at most `low` to at least `high`."""
    least_step = (high - low) / 5
    power = 10 ** math.floor(math.log10(least_step))
    step = next(power * factor for factor in (1, 2, 5, 10) if power * factor >= least_step * 0.999)
    return [n * step for n in range(math.floor(low / step + 1e-6), math.ceil(high / step - 1e-6) + 1)]


def bars(lengths: Sequence[float | None], marks: Sequence[float | None] = ()) -> list[Markup]:
    """A bar from zero for each row of a table, all on one scale, with a tick at each mark."""
    x, ticks = _strip_scale([0, *lengths, *marks]), dict(enumerate(marks))
    return [_strip(x, [("bar", 0, length or None)], ticks.get(row)) for row, length in enumerate(lengths)]


def spans(ends: Sequence[tuple[float, float]]) -> list[Markup]:
    """A bar between two values for each row of a table, all on one scale from zero."""
    x = _strip_scale([0, *(end for pair in ends for end in pair)])
    return [_strip(x, [("bar", *pair)], None) for pair in ends]


def intervals(estimates: Sequence[Sequence[float | None]], has_zero_line: bool = True) -> list[Markup]:
    """A low end, an estimate and a high end for each row of a table, all on one scale."""
    zero = 0 if has_zero_line else None
    x = _strip_scale([zero, *(number for estimate in estimates for number in estimate)])
    return [_strip(x, [("interval", low, high), ("estimate", middle, middle)], zero) for low, middle, high in estimates]


def _strip_scale(numbers: Iterable[float | None]) -> _Scale:
    known = [number for number in numbers if number is not None and math.isfinite(number)] or [0]
    return _scale((min(known), max(known)), (0, _STRIP_WIDTH))


def _strip(x: _Scale, rules: Iterable[tuple[str, float | None, float | None]], tick: float | None) -> Markup:
    parts = [
        f'<path class="{name}" d="M{x(start):g} {_STRIP_HEIGHT // 2}H{x(end):g}"/>'
        for name, start, end in rules
        if start is not None and end is not None and math.isfinite(end - start)
    ]
    if tick is not None:
        parts.append(f'<path class="tick" d="M{x(tick):g} 0V{_STRIP_HEIGHT}"/>')
    return Markup(_svg(_STRIP_WIDTH, _STRIP_HEIGHT, parts, ' preserveAspectRatio="none"'))


def _scale(values: tuple[float, float], pixels: tuple[float, float]) -> _Scale:
    slope = (pixels[1] - pixels[0]) / ((values[1] - values[0]) or 1)
    return lambda value: round(pixels[0] + (value - values[0]) * slope, 1)


def _svg(width: int, height: int, parts: Iterable[str], attributes: str = "") -> str:
    return f'<svg viewBox="0 0 {width} {height}" aria-hidden="true"{attributes}>{"".join(parts)}</svg>'
