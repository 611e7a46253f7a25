"""The headline metrics and the workspace's own over time; then the period by surface, by segment and in full."""

from collections.abc import Iterator
from dataclasses import replace
from datetime import timedelta

from serpmart.base.periods import Period
from serpmart.explain.rows import Row
from serpmart.report.blocks import Block, Cell, Cells, Heading, Listing, Note
from serpmart.report.comparison import change
from serpmart.report.figures import column, trend
from serpmart.report.source import IN_AGAINST, IN_PERIOD, Source
from serpmart.report.wording import Wording

_TRENDS = (
    *("ctr", "ndcg", "abandon_rate"),
    *("searches", "zero_hit_rate", "reformulation_rate"),
    *("cvr", "revenue_per_search", "revenue"),
)
_COMPARED = ("zero_hit_rate", "ctr", "cvr")
_LISTED = 8


def blocks(source: Source, say: Wording) -> Iterator[Block]:
    missing, recent = [], source.trend_of(source.daily)
    for metric in (*_TRENDS, *source.custom_metrics):
        if not (values := column(recent, metric)):
            missing += source.needs(metric)
        elif len(recent) > 1 and (metric != "reformulation_rate" or any(values.values())):
            figure = trend(source, say, source.daily, source.figures, metric)
            yield replace(figure, caption=say("trends.own")) if metric in source.custom_metrics else figure
    if len(recent) == 1:
        yield Note(say("trends.one_day"))
    elif key := _key(source, say):
        yield Note(key, is_aside=True)
    if missing:
        yield Note(say.missing(*missing))
    if not source.segment:
        yield _surfaces(source, say)
        yield _segments(source, say)
    yield _all_metrics(source, say)


def _key(source: Source, say: Wording) -> str:
    has_band = any(row["expected"] is not None for metric in _TRENDS for row in source.judged(metric).values())
    is_open = source.figures.get("cvr") is not None and not source.is_final
    return say.sentences(
        say("trends.band_key") * has_band,
        say("trends.open_key") * is_open,
        say("trends.period_key") * (not source.is_one_day),
    )


def _surfaces(source: Source, say: Wording) -> Listing:
    rows = _by_group(source, "mart_search_daily", "'surface'", "surface", "true")
    listing = _breakdown(source, say, say("trends.surfaces"), say("common.surface"), rows[: _LISTED * 3])
    return listing if len(rows) > 1 else replace(listing, rows=[])


def _segments(source: Source, say: Wording) -> Listing:
    rows = _by_group(source, "mart_segment_daily", "segment_name", "segment_value", "surface = $surface")
    listed = []
    for name in dict.fromkeys([*source.settings.segments, *sorted(row["name"] for row in rows)]):
        values = [row for row in rows if row["name"] == name]
        for row in values[:_LISTED] if len(values) > 1 else ():
            label = Cell(say.segment_value(name, row["value"]), say.term("segment", name))
            listed.append(row | {"label": label})
    return _breakdown(source, say, say("trends.segments"), say("trends.segment"), listed)


def _by_group(source: Source, table: str, grouping: str, value: str, where: str) -> list[Row]:
    """Each group's searches and rates in the period, and its rates in the other period."""
    rates = "".join(
        f""", sum(case when {days} then {declared["numerator"]} end)
            / nullif(sum(case when {days} and {name} is not null then {declared["denominator"]} end), 0)
            as {name}_{side}"""
        for name in _COMPARED
        if (declared := source.metrics.get(name))
        for side, days in (("now", IN_PERIOD), ("before", IN_AGAINST))
    )
    return source.rows(f"""
        select {grouping} as name, {value} as value, sum(case when {IN_PERIOD} then searches end) as volume {rates}
        from {table} where ({IN_PERIOD} or {IN_AGAINST}) and {where} group by name, value
        having volume > 0
        qualify row_number() over (partition by name order by volume desc, value) <= {_LISTED * 3}
        order by volume desc, value""")


def _breakdown(source: Source, say: Wording, title: str, label: str, rows: list[Row]) -> Listing:
    known = [name for name in _COMPARED if any(row.get(f"{name}_now") is not None for row in rows)]
    headings = [Heading(label, "text"), Heading(say.name("searches"))]
    headings += [Heading(say.name(name)) for name in known]
    cells: Cells = [
        [
            row.get("label") or say.group(row["value"]),
            say.number(row["volume"]),
            *(
                Cell(say.value(name, row[f"{name}_now"]), say.change(name, row[f"{name}_now"], row[f"{name}_before"]))
                for name in known
            ),
        ]
        for row in rows
    ]
    return Listing(title, headings, cells, say("trends.against", period=source.against), is_folded=True)


def _all_metrics(source: Source, say: Wording) -> Listing:
    periods = {source.period: source.figures, source.against: source.figures_before}
    if not source.is_compared:
        days = [Period.day(source.day - timedelta(days=back)) for back in (0, 1, 7)]
        periods = {day: source.figures_of(day) for day in days}
    periods = {period: figures for period, figures in periods.items() if figures}
    # These sums mean nothing alone: the parts of the workspace's own metrics, and the numerators of ranking scores.
    parts = {source.metrics[name][part] for name in source.custom_metrics for part in ("numerator", "denominator")}
    parts |= {row["numerator"] for row in source.metrics.values() if row["family"] == "ranking"}
    has_change = source.is_compared and len(periods) > 1
    rows: Cells = [
        [
            Cell(say.name(name, source.cutoff), name),
            *(say.value(name, figures.get(name)) for figures in periods.values()),
            *([_change(source, say, name)] if has_change else []),
        ]
        for name in source.metrics
        if name in source.figures and name not in parts
    ]
    headings = [Heading(say("common.metric"), "text"), *(Heading(say.period(period)) for period in periods)]
    headings += [Heading(say("trends.change"))] * has_change
    has_no_users = "search_users" not in source.figures
    key = say.sentences(say("trends.unknown_key"), say("trends.users_key") * has_no_users)
    return Listing(say("trends.all_metrics"), headings, rows, key, is_folded=True)


def _change(source: Source, say: Wording, metric: str) -> Cell:
    found = change(source, say, metric)
    return Cell(found.text, say("tile.per_day") * found.is_per_day)
