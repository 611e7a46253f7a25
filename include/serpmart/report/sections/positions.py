"""Where in the list users click, and how far down they look."""

from collections import defaultdict
from collections.abc import Iterator

from serpmart.report import charts
from serpmart.report.blocks import Block, Cells, Figure, Heading, Listing, Note
from serpmart.report.charts import Axes, Series
from serpmart.report.figures import y_label
from serpmart.report.source import IN_AGAINST, IN_PERIOD, Source
from serpmart.report.sums import pooled
from serpmart.report.wording import Wording

_DEPTH = 20
_RANKING = ("ndcg", "mrr", "first_click_rank")


def blocks(source: Source, say: Wording) -> Iterator[Block]:
    if not source.segment:
        yield from _by_position(source, say)
    yield _ranking(source, say)


def _by_position(source: Source, say: Wording) -> Iterator[Block]:
    rates = ", ".join(
        f"""sum(case when {days} then clicked_impressions end) / nullif(sum(case when {days} then impressions end), 0)
            as {name}"""
        for name, days in (("now", IN_PERIOD), ("before", IN_AGAINST))
    )
    rows = source.rows(f"""
        select position, {rates} from mart_position_daily
        where ({IN_PERIOD} or {IN_AGAINST}) and surface = $surface and position between 1 and {_DEPTH}
            and clicked_impressions is not null
        group by position order by position""")
    now, before = ({row["position"]: row[name] for row in rows if row[name] is not None} for name in ("now", "before"))
    has_clicks = source.figures.get("item_views") is not None
    if now:
        yield _click_curve(source, say, now, before)
        yield from _examination(source, say)
    elif has_clicks and source.figures.get("impressions"):
        yield Note(say("positions.unknown"), tone="warn")
    else:
        yield Note(say.missing(*source.needs("impressions" if has_clicks else "item_views")))


def _axes(say: Wording, depth: int) -> Axes:
    ticks = range(1, depth + 1) if depth <= 10 else (1, *range(5, depth + 1, 5))
    return Axes({position: say("positions.tick", n=position) for position in ticks}, y_label(say, "ratio"))


def _click_curve(source: Source, say: Wording, now: dict[int, float], before: dict[int, float]) -> Figure:
    depth = max(2, *now, *before)
    names = say.period(source.period), say.period(source.against)
    tips = {
        position: f"{say('positions.position', n=position)}\n{names[0]}  {say.number(rate, 'ratio')}"
        + f"\n{names[1]}  {say.number(before.get(position), 'ratio')}" * bool(before)
        for position, rate in now.items()
    }
    series = [Series(before, charts.GUIDE), Series(now)]
    legend = [(names[0], charts.PENS[0]), (names[1], charts.GUIDE)] if before else []
    svg = charts.lines(series, (1, depth), _axes(say, depth), tips=tips)
    return Figure(say("positions.curve"), svg, legend=legend, caption=say("positions.curve_key"))


def _examination(source: Source, say: Wording) -> Iterator[Figure]:
    rows = source.rows(f"""
        from mart_position_bias
        where metric_date <= $day and surface = $surface and position <= {_DEPTH} and examination is not null""")
    if len(rows) > 1:
        points = {row["position"]: row["examination"] for row in rows}
        band = {row["position"]: (row["ci_low"], row["ci_high"]) for row in rows if row["ci_high"] is not None}
        tips = {n: f"{say('positions.position', n=n)}  {say.number(share, 'ratio')}" for n, share in points.items()}
        svg = charts.lines([Series(points, band=band)], (1, max(points)), _axes(say, max(points)), tips=tips)
        caption = say("positions.examination_key", first=say.day(rows[0]["first_date"]))
        yield Figure(say("positions.examination"), svg, caption=caption)


def _ranking(source: Source, say: Wording) -> Listing:
    by_cutoff = defaultdict(list)
    for row in source.rows(f"from mart_click_ranking_daily where {IN_PERIOD} and surface = $surface order by k"):
        if not source.segment:
            by_cutoff[row["k"]].append(row)
        elif row["metric_date"] in source.segment_history:
            by_cutoff[row["k"]].append(source.at_cutoff(source.segment_history[row["metric_date"]], row["k"]))
    figures = {k: pooled(rows, source.metrics) for k, rows in by_cutoff.items()}
    headings = [Heading(say("positions.cutoff"), "text"), *(Heading(say.name(name)) for name in _RANKING)]
    cells: Cells = [
        [say("positions.top", n=k), *(say.value(name, row[name]) for name in _RANKING)]
        for k, row in figures.items()
        if row.get("ndcg") is not None
    ]
    return Listing(say("positions.ranking"), headings, cells, width=1)
