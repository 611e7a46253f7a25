"""Where in the list users click, and how far down they look."""

from collections.abc import Iterator

from serpmart.report import charts
from serpmart.report.blocks import Block, Cells, Figure, Heading, Listing, Note
from serpmart.report.charts import Axes, Series
from serpmart.report.figures import y_label
from serpmart.report.source import Source
from serpmart.report.wording import Wording

_DEPTH = 20
_RANKING = ("ndcg", "mrr", "first_click_rank")


def blocks(source: Source, say: Wording) -> Iterator[Block]:
    rows = source.rows(f"""
        select metric_date = $day as is_day, position, sum(clicked_impressions) / nullif(sum(impressions), 0) as rate
        from mart_position_daily
        where metric_date between $week_before and $day and surface = $surface and position between 1 and {_DEPTH}
            and clicked_impressions is not null
        group by all having rate is not null order by position""")
    on_day, before = (
        {row["position"]: row["rate"] for row in rows if row["is_day"] is wanted} for wanted in (True, False)
    )
    has_clicks = source.figures.get("item_views") is not None
    if on_day:
        yield _click_curve(source, say, on_day, before)
        yield from _examination(source, say)
    elif has_clicks and source.figures.get("impressions"):
        yield Note(say("positions.unknown"), tone="warn")
    else:
        yield Note(say.missing(*source.needs("impressions" if has_clicks else "item_views")))
    yield _ranking(source, say)


def _axes(say: Wording, depth: int) -> Axes:
    ticks = range(1, depth + 1) if depth <= 10 else (1, *range(5, depth + 1, 5))
    return Axes({position: say("positions.tick", n=position) for position in ticks}, y_label(say, "ratio"))


def _click_curve(source: Source, say: Wording, on_day: dict[int, float], before: dict[int, float]) -> Figure:
    depth = max(2, *on_day, *before)
    names = say.day(source.day), say("common.week_before")
    tips = {
        position: f"{say('positions.position', n=position)}\n{names[0]}  {say.number(rate, 'ratio')}"
        + f"\n{names[1]}  {say.number(before.get(position), 'ratio')}" * bool(before)
        for position, rate in on_day.items()
    }
    series = [Series(before, charts.GREY, is_dashed=True), Series(on_day)]
    legend = [(names[0], charts.COLOURS[0]), (names[1], charts.GREY)] if before else []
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
        caption = say("positions.examination_key", first=say.day(rows[0]["first_date"], "axis"))
        yield Figure(say("positions.examination"), svg, caption=caption)


def _ranking(source: Source, say: Wording) -> Listing:
    rows = source.rows("""
        from mart_click_ranking_daily where metric_date = $day and surface = $surface and ndcg is not null
        order by k""")
    headings = [Heading(say("positions.cutoff"), "text"), *(Heading(say.name(name)) for name in _RANKING)]
    cells: Cells = [
        [say("positions.top", n=row["k"]), *(say.value(name, row[name]) for name in _RANKING)] for row in rows
    ]
    return Listing(say("positions.ranking"), headings, cells, width=1)
