"""The headline metrics and the workspace's own over time; then the day by surface, by segment and in full."""

from collections.abc import Iterator
from dataclasses import replace
from datetime import timedelta

from serpmart.explain.rows import Row
from serpmart.phrases import printable
from serpmart.report.blocks import Block, Cell, Cells, Heading, Listing, Note
from serpmart.report.figures import column, trend
from serpmart.report.source import Source
from serpmart.report.wording import Wording

_TRENDS = (
    *("ctr", "ndcg", "abandon_rate"),
    *("searches", "zero_hit_rate", "reformulation_rate"),
    *("cvr", "revenue_per_search", "revenue"),
)
_COMPARED = ("zero_hit_rate", "ctr", "cvr")
_LISTED = 8


def blocks(source: Source, say: Wording) -> Iterator[Block]:
    missing = []
    for metric in (*_TRENDS, *source.custom_metrics):
        if not (values := column(source.daily, metric)):
            missing += source.needs(metric)
        elif len(source.daily) > 1 and (metric != "reformulation_rate" or any(values.values())):
            figure = trend(source, say, source.daily, metric)
            yield replace(figure, caption=say("trends.own")) if metric in source.custom_metrics else figure
    if len(source.daily) == 1:
        yield Note(say("trends.one_day"))
    elif key := _key(source, say):
        yield Note(key, is_aside=True)
    if missing:
        yield Note(say.missing(*missing))
    yield _surfaces(source, say)
    yield _segments(source, say)
    yield _all_metrics(source, say)


def _key(source: Source, say: Wording) -> str:
    has_band = any(row["expected"] is not None for metric in _TRENDS for row in source.judged(metric).values())
    is_open = source.figures.get("cvr") is not None and not source.is_final
    return say.sentences(say("trends.band_key") * has_band, say("trends.open_key") * is_open)


def _surfaces(source: Source, say: Wording) -> Listing:
    rows = _against_week_before(source, "mart_search_daily", "surface", "true")
    listing = _breakdown(say, say("trends.surfaces"), say("common.surface"), rows[: _LISTED * 3])
    return listing if len(rows) > 1 else replace(listing, rows=[])


def _segments(source: Source, say: Wording) -> Listing:
    rows = _against_week_before(source, "mart_segment_daily", "segment_name, segment_value", "surface = $surface")
    listed = []
    for name in dict.fromkeys([*source.settings.segments, *sorted(row["key"][0] for row in rows)]):
        values = [row for row in rows if row["key"][0] == name]
        for row in values[:_LISTED] if len(values) > 1 else ():
            value = say.group(row["key"][1])
            label = Cell(say.term(f"{name}_value", value), say.term("segment", name))
            listed.append(row | {"label": label})
    return _breakdown(say, say("trends.segments"), say("trends.segment"), listed)


def _against_week_before(source: Source, table: str, keys: str, where: str) -> list[Row]:
    """Each group's rates on the day, and over the seven days before it."""
    rates = "".join(
        f""", max({name}) filter (metric_date = $day) as {name},
            sum({declared["numerator"]}) filter (metric_date < $day)
            / nullif(sum({declared["denominator"]}) filter (metric_date < $day and {name} is not null), 0)
            as {name}_before"""
        for name in _COMPARED
        if (declared := source.metrics.get(name))
    )
    return source.rows(f"""
        select [{keys}] as key, max(searches) filter (metric_date = $day) as volume {rates}
        from {table} where metric_date between $week_before and $day and {where} group by {keys}
        having volume > 0
        qualify row_number() over (partition by key[:-2] order by volume desc, key) <= {_LISTED * 3}
        order by volume desc, key""")


def _breakdown(say: Wording, title: str, label: str, rows: list[Row]) -> Listing:
    known = [name for name in _COMPARED if any(row.get(name) is not None for row in rows)]
    headings = [Heading(label, "text"), Heading(say.name("searches"))]
    headings += [Heading(say.name(name), is_on_phone=name != "cvr") for name in known]
    cells: Cells = [
        [
            row.get("label") or printable(row["key"][0]),
            say.number(row["volume"]),
            *(Cell(say.value(name, row[name]), say.change(name, row[name], row[f"{name}_before"])) for name in known),
        ]
        for row in rows
    ]
    return Listing(title, headings, cells, say("trends.against_week"), is_folded=True)


def _all_metrics(source: Source, say: Wording) -> Listing:
    days = [source.day, source.day - timedelta(days=1), source.week_before]
    days = [day for day in days if day in source.daily]
    # These sums mean nothing alone: the parts of the workspace's own metrics, and the numerators of ranking scores.
    parts = {source.metrics[name][part] for name in source.custom_metrics for part in ("numerator", "denominator")}
    parts |= {row["numerator"] for row in source.metrics.values() if row["family"] == "ranking"}
    rows: Cells = [
        [
            Cell(say.name(name, source.cutoff), name),
            *(say.value(name, source.daily[day].get(name)) for day in days),
        ]
        for name in source.metrics
        if name in source.figures and name not in parts
    ]
    headings = [
        Heading(say("common.metric"), "text"),
        *(Heading(say.day(day), is_on_phone=n < 2) for n, day in enumerate(days)),
    ]
    return Listing(say("trends.all_metrics"), headings, rows, say("trends.unknown_key"), is_folded=True)
