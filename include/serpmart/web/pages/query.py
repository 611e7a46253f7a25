"""One query: its figures, what changed in its results, what it showed, and what users typed around it."""

from dataclasses import asdict

from serpmart.explain.result_changes import result_changes
from serpmart.explain.rows import Row
from serpmart.explain.shown import Results
from serpmart.phrases import NOTHING
from serpmart.report.blocks import Block, Cell, Note
from serpmart.web import parts
from serpmart.web.content import Content, Section
from serpmart.web.links import linked
from serpmart.web.pages.changes import changed_results
from serpmart.web.pages.searches import comparable, expired_facts, query_totals, reformulations
from serpmart.web.tables import Field, Select, Table
from serpmart.web.view import View

_METRICS = ("searches", "ctr", "zero_hit_rate", "reformulation_rate", "cvr", "revenue")
_SHORT = 10


def query(view: View) -> Content:
    say, text = view.say, comparable(view, view.address["q"])
    title = str(say.query(text))
    if expired := expired_facts(view):
        return Content(title, [Section("", [expired])])
    days, now, before = parts.figures(
        view, _METRICS, query_totals(view, _METRICS, view.trend_period, view.against, query=text), query=text
    )
    trends = Section(
        say("trends.title"), parts.trends(view, _METRICS, parts.zero_on_other_days(view, days, "searches"), now)
    )
    if not now["searches"]:
        return Content(title, [Section("", [Note(say("web.not_searched", period=view.period))]), trends])
    changes = result_changes(view.db, view.surface, text, view.period, view.against, view.segment)
    sections = [
        Section("", parts.comparison_notes(view)),
        *changed_results(view, changes),
        trends,
        Section(say("web.results"), _results(view, changes.after)),
        Section(say("web.typed"), [_typed(view, text, *pair) for pair in _DIRECTIONS], is_halved=True),
    ]
    return Content(title, sections, tiles=parts.tiles(view, _METRICS, now, before))


def _results(view: View, results: Results) -> list[Block | Table]:
    say = view.say
    rows = [
        asdict(item) | {"name": item.name, "place": place, "share": item.impressions / results.searches}
        for place, item in enumerate(results.items, start=1)
    ]

    def picture(row: Row) -> Cell | str:
        return linked(say("web.open"), row["image_url"]) if row["image_url"] else NOTHING

    fields = [
        Field("place", "#", lambda row: say.number(row["place"]), "place"),
        *parts.item_fields(view),
        Field("image_url", say("web.picture"), picture if any(row["image_url"] for row in rows) else None, "text"),
        Field("url", "url"),
        parts.metric_field(view, "revenue", "price", say("web.price")),
        *parts.metric_fields(view, "mean_position", "impressions", "clicks", "conversions", "revenue"),
    ]
    table = Table(
        "shown", fields, rows, "place", caption=say("web.results_key"), empty=say("web.no_results"), page_rows=20
    )
    return [table]


_DIRECTIONS = (("before", "query", "next_query"), ("after", "next_query", "query"))


def _typed(view: View, text: str, name: str, other: str, own: str) -> Table:
    say, metrics = view.say, ("reformulations", "reformulation_success_rate")
    rows = (
        f'select {other} as "other", {view.sums(metrics)} from ({reformulations(view)}) where {own} = $query group by 1'
    )
    fields = [
        parts.query_field(view, "other"),
        parts.metric_field(view, metrics[0], heading=say("web.times")),
        parts.metric_field(view, metrics[1], heading=say("web.then_clicked")),
    ]
    return Table(
        name,
        fields,
        Select(rows, '"other"', {"query": text}),
        "-reformulations",
        title=say(f"web.typed_{name}"),
        empty=say(f"web.none_{name}"),
        page_rows=_SHORT,
    )
