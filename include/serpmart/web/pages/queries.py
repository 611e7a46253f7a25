"""Queries: the top ones, those that rise or fall, and those that fail."""

from dataclasses import dataclass

from serpmart.engines.sql import literal
from serpmart.explain.broken import broken_queries
from serpmart.explain.rows import Row
from serpmart.explain.scope import within
from serpmart.explain.work import corrections, synonyms
from serpmart.phrases import printable
from serpmart.report.blocks import Block, Cell, Note
from serpmart.web import parts
from serpmart.web.content import Content, Section, tabs
from serpmart.web.links import linked
from serpmart.web.pages.searches import comparable, expired_facts, query_totals
from serpmart.web.tables import Field, Select, Table
from serpmart.web.view import View


@dataclass(frozen=True)
class _List:
    where: str
    order: str
    columns: tuple[str, ...]


_OUTCOMES = ("ctr", "ctr_change", "zero_hit_rate", "cvr", "revenue")
_VOLUMES = ("searches", "searches_before", "search_gain", "searches_change", "ctr", "zero_hit_rate")
_LISTS = {
    "top": _List("searches > 0", "-searches", ("searches", "searches_change", *_OUTCOMES)),
    "rising": _List("search_gain > 0", "-search_gain", _VOLUMES),
    "falling": _List("search_gain < 0", "search_gain", _VOLUMES),
    "losing_clicks": _List(
        "click_gain < 0", "click_gain", ("searches", "ctr_before", "ctr", "ctr_change", "click_gain")
    ),
    "zero_hit": _List(
        "zero_hit_searches > 0",
        "-zero_hit_searches",
        ("searches", "searches_change", "zero_hit_searches", "zero_hit_rate", "reformulation_rate"),
    ),
    "never_clicked": _List(
        "ctr = 0 and coalesce(zero_hit_searches, 0) < searches",
        "-searches",
        ("searches", "searches_change", "ctr_before", "mean_hits", "reformulation_rate"),
    ),
}
# These two come from whole days' marts, which have no segment.
_UNSEGMENTED = ("broken", "corrections")
_METRICS = ("ctr", "zero_hit_searches", "zero_hit_rate", "cvr", "revenue", "mean_hits", "reformulation_rate")


def queries(view: View) -> Content:
    say, text = view.say, comparable(view, view.address["find"])
    chosen, links = tabs(view, "list", [*_LISTS, *_UNSEGMENTED], lambda name: say(f"web_list.{name}"))
    files = {}
    blocks: list[Block | Table]
    if view.segment and chosen in _UNSEGMENTED:
        blocks = [Note(say("web.list_has_no_segments"), tone="warn")]
    elif expired := expired_facts(view):
        blocks = [expired]
    elif chosen == "broken":
        blocks = [_broken(view, text)]
    elif chosen == "corrections":
        rows = [row for row in corrections(view.db, view.period, view.surface) if text in row["query"]]
        blocks, files = [_corrections(view, rows)], {"synonyms": lambda: synonyms(rows)}
    else:
        blocks = [_listed(view, chosen, text), *parts.comparison_notes(view)]
    return Content(
        say("web_page.queries"), [Section("", blocks)], tabs=[links], find=say("web.find_query"), files=files
    )


def _listed(view: View, name: str, text: str) -> Table:
    chosen, now, before = _LISTS[name], within(view.period), within(view.against)
    ratio = f"cast({literal(parts.day_ratio(view))} as double)"
    sums = view.kept(f"""
        select query, coalesce(sum(case when {now} then searches end), 0) as searches, {view.sums(_METRICS, now)},
            case when {ratio} > 0 then sum(case when {before} then searches else 0 end) end as searches_before,
            {view.sums(["ctr"], before, "_before")}
        from ({query_totals(view, _METRICS, view.period, view.against)}) as totals group by query""")
    query = f"""
        from (
            select *, round(searches - searches_before * {ratio}, 6) as search_gain,
                searches / nullif(searches_before * {ratio}, 0) - 1 as searches_change,
                ctr - ctr_before as ctr_change, round((ctr - ctr_before) * searches, 6) as click_gain
            from {sums}
        )
        where {chosen.where} and contains(query, $text)"""
    fields = _fields(view)
    return Table(
        "queries",
        [parts.query_field(view), *(fields[column] for column in chosen.columns)],
        Select(query, "searches desc, query", {"text": text}),
        chosen.order,
        caption=view.say(f"web_list.{name}_key"),
    )


def _fields(view: View) -> dict[str, Field]:
    say = view.say

    def earlier(metric: str) -> Field:
        return parts.metric_field(view, metric, f"{metric}_before", say("web.earlier_value", name=say.name(metric)))

    def gain(name: str) -> Field:
        return Field(name, say(f"web.{name}"), lambda row: say.signed(round(row[name], 1), "count"))

    def searches_change(row: Row) -> Cell | str:
        if row["searches_before"] == 0:
            return Cell(say("web.new"), tone="quiet")
        return say.change("searches", None if row["searches_change"] is None else 1 + row["searches_change"], 1)

    fields = [
        *parts.metric_fields(view, "searches", *_METRICS),
        *map(earlier, ("searches", "ctr")),
        *map(gain, ("search_gain", "click_gain")),
        Field("searches_change", say("web.searches_change"), searches_change),
        Field("ctr_change", say("web.ctr_change"), lambda row: say.change("ctr", row["ctr"], row["ctr_before"])),
    ]
    return {field.name: field for field in fields}


def _broken(view: View, text: str) -> Table:
    say, days = view.say, view.published(view.period)
    found = broken_queries(view.db, view.settings, days[-1], view.surface) if days else []
    rows = [
        vars(one) | {"items": say("common.comma").join(printable(item.name) for item in one.changes.named)}
        for one in found
        if text in one.query
    ]

    def query(row: Row) -> str:
        days = {name: row[name] for name in ("period", "against")}
        return linked(say.query(row["query"]), view.link("query", q=row["query"], **days))

    fields = [
        Field("query", say("common.query"), query, "text"),
        Field("since", say("web.since"), lambda row: say.day(row["since"]), "text"),
        Field("items", say("web.named_items"), lambda row: row["items"], "text"),
        parts.metric_field(view, "ctr", "before", say("web.earlier_value", name=say.name("ctr"))),
        parts.metric_field(view, "ctr", "after"),
        parts.metric_field(view, "searches", "daily_click_loss", say("web.daily_click_loss")),
    ]
    return Table(
        "broken", fields, rows, "-daily_click_loss", caption=say("web_list.broken_key"), empty=say("web.none_broken")
    )


def _corrections(view: View, rows: list[Row]) -> Table:
    say = view.say
    fields = [
        parts.query_field(view),
        parts.query_field(view, "correction", say("web.typed_next")),
        *parts.metric_fields(view, "searches", "zero_hit_searches"),
        parts.metric_field(view, "reformulations", "corrections"),
        parts.metric_field(view, "successful_reformulations", "successful_corrections"),
    ]
    link = linked(say("web.synonyms"), view.address.changed(csv="synonyms"))
    return Table("corrections", fields, rows, "-corrections", caption=say("web_list.corrections_key"), links=[link])
