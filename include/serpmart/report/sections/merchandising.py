"""What was shown: blocked items, how evenly the catalogue was seen, and the shop's targets."""

from collections import defaultdict
from collections.abc import Iterator

from serpmart.base.tables import NO_VALUE
from serpmart.explain.items import item_names
from serpmart.explain.rows import Row
from serpmart.phrases import printable
from serpmart.report import charts
from serpmart.report.blocks import Block, Cell, Cells, Figure, Heading, Listing, Note
from serpmart.report.charts import Axes, Series
from serpmart.report.figures import trends, y_label
from serpmart.report.source import IN_PERIOD, Source
from serpmart.report.sums import rate, total
from serpmart.report.wording import Wording

_LISTED, _ATTRIBUTES = 10, 4
_SHARES = {
    "catalog_share": "live_items",
    "impression_share": "impressions",
    "click_share": "clicks",
    "conversion_share": "conversions",
}


def blocks(source: Source, say: Wording) -> Iterator[Block]:
    history = source.history("mart_exposure_daily")
    days = [row for day, row in sorted(history.items()) if day in source.period]
    # The catalogue's figures can't be added up over days, so they are those of the last day.
    exposure = days[-1] if days else {}
    refusals = {refusal.folder: refusal for refusal in source.refusals if refusal.folder in ("blocklist", "items")}
    yield from (Note(refusal.text, tone="warn") for refusal in refusals.values())
    if "blocklist" in refusals and not exposure.get("ng_impressions"):
        # The list that was refused may block what the earlier one didn't.
        exposure["ng_impressions"] = None
    yield _blocked_items(source, say)
    yield from _lorenz(source, say, exposure)
    if len(source.trend_of(history)) > 1:
        yield from trends(source, say, history, "catalog_coverage", "ng_impressions")
    for attribute in source.settings.merchandising.attributes[:_ATTRIBUTES]:
        yield _attribute(source, say, attribute)
    yield _targets(source, say)
    unknown = [name for name in ("impressions", "live_items", "ng_impressions") if exposure.get(name) is None]
    if exposure.get("impressions") and exposure.get("shown_items") is None:
        yield Note(say("merchandising.unknown"), tone="warn")
    elif missing := [need for need in source.needs(*unknown) if need not in refusals]:
        yield Note(say.missing(*missing))


def _blocked_items(source: Source, say: Wording) -> Listing:
    rows = source.rows(f"""
        select item_id, surface, arg_max(reason, metric_date) as reason,
            first(first_query order by metric_date) as first_query, min(top_position) as top_position,
            sum(ng_impressions) as ng_impressions, sum(ng_clicks) as ng_clicks,
            sum(uncounted_ng_impressions) as uncounted_ng_impressions
        from mart_blocked_item_daily where {IN_PERIOD} group by item_id, surface
        order by ng_impressions desc, item_id, surface limit {_LISTED}""")
    headings = [Heading(say("merchandising.item"), "text"), Heading(say("merchandising.first_query"), "text")]
    headings += [Heading(say(f"merchandising.{name}")) for name in ("top_position", "clicks")]
    headings.append(Heading(say("merchandising.shown")))
    cells: Cells = []
    names = item_names(source.db, [row["item_id"] for row in rows]) if rows else {}
    for row in rows:
        item, name = row["item_id"], names[row["item_id"]]
        details = [item if name != item else "", row["reason"]]
        uncounted = row["uncounted_ng_impressions"]
        besides = say("merchandising.uncounted", n=say.number(uncounted)) if uncounted else ""
        cells.append(
            [
                Cell(say.item(item, name), " · ".join(printable(text) for text in details if text)),
                Cell(say.query(row["first_query"]), printable(row["surface"])),
                say.number(row["top_position"]),
                say.number(row["ng_clicks"]),
                Cell(say.number(row["ng_impressions"]), besides),
            ]
        )
    return Listing(say("merchandising.blocked"), headings, cells, badge=Cell(say("merchandising.act"), tone="bad"))


def _lorenz(source: Source, say: Wording, exposure: Row) -> Iterator[Figure]:
    day = exposure.get("metric_date")
    rows = source.rows("from mart_lorenz_daily where metric_date = $day and surface = $surface", day=day)
    series, legend, captions = [Series({at: at / 100 for at in range(101)}, charts.GUIDE)], [], []
    curves = {}
    for kind, pen in zip(("impression", "view"), charts.PENS, strict=False):
        points = {row["item_percent"]: row[f"cumulative_{kind}_share"] for row in rows}
        if points.get(90) is not None:
            series.append(Series(points, pen))
            curves[say.name(f"cumulative_{kind}_share")] = points
            legend.append((f"{say.name(f'{kind}_gini')} {say.number(exposure.get(f'{kind}_gini'), 'score')}", pen))
            captions.append(say(f"merchandising.top_{kind}s", share=say.number(1 - points[90], "ratio")))
    if legend:
        axes = Axes({at: f"{at}%" for at in range(0, 101, 25)}, y_label(say, "ratio"))
        caption = say.sentences(*captions, say("merchandising.lorenz_key"))
        title = say("merchandising.lorenz") if source.is_one_day else say("merchandising.lorenz_of", day=day)
        tips = {
            at: "\n".join(
                [
                    say("merchandising.least_seen", share=f"{at}%"),
                    *(f"{name}  {say.number(points.get(at), 'ratio')}" for name, points in curves.items()),
                ]
            )
            for at in range(101)
        }
        yield Figure(title, charts.lines(series, (0, 100), axes, tips=tips), legend=legend, caption=caption)


def _attribute(source: Source, say: Wording, attribute: str) -> Listing:
    # Each share is of the sum over all values, as a value may have no row on some days.
    shares = ", ".join(f"sum({part}) / nullif(sum(sum({part})) over (), 0) as {name}" for name, part in _SHARES.items())
    rows = source.rows(
        f"""
        select value, {shares} from mart_attribute_daily
        where {IN_PERIOD} and surface = $surface and attribute = $attribute
        group by value order by sum(impressions) desc, value limit {_LISTED}""",
        attribute=attribute,
    )
    if all(row["value"] == NO_VALUE or row["impression_share"] is None for row in rows):
        return Listing("", [], [])
    known = [name for name in _SHARES if any(row[name] is not None for row in rows)]
    shown, stocked = ([row[name] for row in rows] for name in ("impression_share", "catalog_share"))
    bars = charts.bars(shown, stocked)
    label = say.term("segment", attribute)
    headings = [Heading(label, "text"), Heading("", "plot")]
    headings += [Heading(say.name(name)) for name in known]
    cells: Cells = [
        [
            say.group(row["value"]),
            bar,
            *(say.value(name, row[name]) for name in known),
        ]
        for row, bar in zip(rows, bars, strict=True)
    ]
    return Listing(say("merchandising.attribute", name=label), headings, cells, say("merchandising.attribute_key"))


def _targets(source: Source, say: Wording) -> Listing:
    targets = defaultdict(list)
    for row in source.rows(f"from mart_target_daily where {IN_PERIOD} and surface = $surface order by target"):
        targets[row["target"]].append(row)
    names = ("target_searches", "target_rate", "target_cvr")
    headings = [Heading(say("merchandising.target"), "text"), *(Heading(say.name(name)) for name in names)]
    cells: Cells = [
        [
            printable(target),
            say.number(total(rows, "target_searches")),
            say.number(rate(rows, "target_searches", "searches"), "ratio"),
            say.number(rate(rows, "target_converted_searches", "searches"), "ratio"),
        ]
        for target, rows in targets.items()
    ]
    return Listing(say("merchandising.targets"), headings, cells)
