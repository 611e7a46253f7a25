"""Vega-Lite charts as inline SVG. Vega is given only numbers and our own labels, never a user's text."""

import json
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any
from xml.etree import ElementTree

import vl_convert
from markupsafe import Markup

# These are easy to distinguish on both a light and a dark page.
COLOURS = ("#3b74d9", "#dd8a1c", "#16a085", "#a463d6", "#d6608f")
GREY, RED, GREEN = "#9aa3b2", "#dc3d43", "#22a06b"

# A third of a desktop page is as wide as a phone, so one size fits both.
_WIDTH, _HEIGHT = 320, 150
_MARGINS = {"left": 42, "right": 18, "top": 8, "bottom": 20}
_AXIS = {"title": None, "domain": False, "ticks": False, "labelFontSize": 11, "labelPadding": 6}
_Spec = dict[str, Any]
Points = Mapping[int, float | None]


@dataclass(frozen=True)
class Series:
    points: Points
    colour: str = COLOURS[0]
    is_dashed: bool = False
    band: Mapping[int, tuple[float, float]] = field(default_factory=dict)


@dataclass(frozen=True)
class Dot:
    x: int
    y: float
    colour: str = COLOURS[0]
    is_hollow: bool = False


@dataclass(frozen=True)
class Axes:
    ticks: Mapping[int, str]
    # A Vega expression for a label of the y axis.
    y_label: str
    is_from_zero: bool = True


def lines(
    series: Sequence[Series],
    span: tuple[int, int],
    axes: Axes | None = None,
    dots: Sequence[Dot] = (),
    tips: Mapping[int, str] | None = None,
) -> Markup:
    """Lines over whole numbers, broken where one is missing. Without axes, a sparkline. `tips` show on hover."""
    xs = range(span[0], span[1] + 1)
    x = _position("x", scale={"domain": span, "nice": False, "zero": False}, axis=None)
    y = _position(
        "y", scale={"domain": _y_span(series, bool(axes and axes.is_from_zero)), "nice": bool(axes)}, axis=None
    )
    if axes:
        names = json.dumps({str(at): text for at, text in axes.ticks.items()})
        x["axis"] = {**_AXIS, "grid": False, "values": list(axes.ticks), "labelExpr": f"{names}[datum.value]"}
        x["axis"] |= {"labelFlush": False}
        y["axis"] = {**_AXIS, "tickCount": 4, "labelExpr": axes.y_label}
    layers, dots = [], list(dots)
    for one in series:
        if one.band:
            edges = [(at, *one.band.get(at, (None, None))) for at in xs]
            mark = {"type": "area", "color": one.colour, "opacity": 0.14, "invalid": "break-paths-filter-domains"}
            layers.append(_layer(mark, ("x", "y", "y2"), edges, x=x, y=y, y2={"field": "y2"}))
        mark = {"type": "line", "color": one.colour, "strokeJoin": "round", "invalid": "break-paths-filter-domains"}
        mark |= {"strokeDash": [4, 3], "strokeWidth": 1.5} if one.is_dashed else {"strokeWidth": 2}
        layers.append(_layer(mark, ("x", "y"), [(at, one.points.get(at)) for at in xs], x=x, y=y))
        known = {at: value for at, value in one.points.items() if value is not None}
        dots[:0] = [Dot(at, value, one.colour) for at, value in known.items() if not {at - 1, at + 1} & known.keys()]
    paint = {name: {"field": name, "type": "nominal", "scale": None} for name in ("fill", "stroke")}
    marked = [(dot.x, dot.y, "white" if dot.is_hollow else dot.colour, dot.colour) for dot in dots]
    mark = {"type": "point", "size": 42 if axes else 26, "opacity": 1, "strokeWidth": 1.5}
    layers.append(_layer(mark, ("x", "y", *paint), marked, x=x, y=y, **paint))
    if tips:
        mark = {"type": "rule", "opacity": 0, "strokeWidth": (_WIDTH - 60) / max(len(xs) - 1, 6), "aria": True}
        layers.append(_layer(mark, ("x",), [(at,) for at in tips], x=x, description={"field": "x"}))
    svg = _draw(layers, _WIDTH, _HEIGHT, _MARGINS) if axes else _draw(layers, 150, 36, 5)
    for at, element in _described(svg):
        element.set("class", "hover")
        ElementTree.SubElement(element, "title").text = (tips or {})[at]
    return _inline(svg)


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


def bars(lengths: Sequence[float | None], marks: Sequence[float | None] = ()) -> list[Markup]:
    """A bar from zero for each row of a table, all on one scale, with a tick at each mark."""
    rules = [(row, 0, length, 11) for row, length in enumerate(lengths) if length]
    ticks = [(row, at) for row, at in enumerate(marks) if at is not None]
    numbers = [0, *(number or 0 for number in (*lengths, *marks))]
    return _strips(len(lengths), (min(numbers), max(numbers)), rules, ticks, "butt")


def intervals(estimates: Sequence[Sequence[float | None]], has_zero_line: bool = True) -> list[Markup]:
    """A low end, an estimate and a high end for each row of a table, all on one scale."""
    numbers = [number for estimate in estimates for number in estimate if number is not None]
    numbers += [0] * has_zero_line
    rules = []
    for row, (low, middle, high) in enumerate(estimates):
        if low is not None and high is not None:
            rules.append((row, low, high, 3))
        if middle is not None:
            rules.append((row, middle, middle, 10))
    ticks = [(row, 0.0) for row in range(len(estimates)) if has_zero_line]
    return _strips(len(estimates), (min(numbers, default=0), max(numbers, default=0)), rules, ticks, "round")


def _strips(
    count: int, span: tuple[float, float], rules: Sequence[Sequence[Any]], ticks: Sequence[Sequence[Any]], cap: str
) -> list[Markup]:
    """One small SVG for each row. All rows are drawn in one chart, which is then split."""
    width, height = 200, 24
    x, row = _position("x", scale={"domain": span, "nice": False}, axis=None), {"field": "row"}
    mark = {"type": "rule", "aria": True}
    size = _position("size", scale=None)
    layers = [
        _layer(
            mark | {"color": "currentColor", "strokeCap": cap},
            ("row", "x", "x2", "size"),
            rules,
            **{"x": x, "x2": {"field": "x2"}, "y": {"value": height / 2}, "size": size, "description": row},
        ),
        _layer(mark | {"color": GREY, "strokeWidth": 1.5}, ("row", "x"), ticks, x=x, description=row),
    ]
    parts = defaultdict(list)
    for number, element in _described(_draw(layers, width, height, 0)):
        parts[number].append(element)
    strips = []
    for number in range(count):
        svg = ElementTree.Element("svg", viewBox=f"0 0 {width} {height}", preserveAspectRatio="none")
        svg.extend(parts[number])
        strips.append(_inline(svg))
    return strips


def _position(name: str, **options: Any) -> _Spec:
    return {"field": name, "type": "quantitative", **options}


def _layer(mark: _Spec, columns: Sequence[str], rows: Iterable[Sequence[Any]], **encoding: _Spec) -> _Spec:
    values = [dict(zip(columns, row, strict=True)) for row in rows]
    return {"data": {"values": values}, "mark": {"aria": False, **mark}, "encoding": encoding}


def _draw(layers: list[_Spec], width: int, height: int, padding: int | Mapping[str, int]) -> ElementTree.Element:
    # With fixed margins nothing depends on this machine's fonts.
    spec = {
        "width": width,
        "height": height,
        "padding": padding,
        "autosize": {"type": "none", "contains": "padding"},
        "background": None,
        "config": {"view": {"stroke": None}, "axis": {"aria": False}},
        "layer": [layer for layer in layers if layer["data"]["values"]] or layers,
    }
    drawn = vl_convert.vegalite_to_svg(spec, allowed_base_urls=[])
    svg = ElementTree.fromstring(drawn.replace(' xmlns="http://www.w3.org/2000/svg"', "", 1))
    svg.attrib = {"viewBox": f"0 0 {width} {height}"}
    return svg


def _described(svg: ElementTree.Element) -> list[tuple[int, ElementTree.Element]]:
    """The marks that have a `description`, with the number in it."""
    found = []
    for element in svg.iterfind(".//line[@aria-label]"):
        found.append((int(element.attrib.pop("aria-label").replace("−", "-")), element))
        del element.attrib["role"], element.attrib["aria-roledescription"]
    return found


def _inline(svg: ElementTree.Element) -> Markup:
    svg.set("aria-hidden", "true")
    return Markup(ElementTree.tostring(svg, encoding="unicode"))
