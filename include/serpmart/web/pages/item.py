"""One item: what the catalogue says of it, its figures, and the queries that show it."""

from collections.abc import Iterator

from serpmart.base.tables import Need
from serpmart.explain.items import item_status
from serpmart.explain.rows import Row
from serpmart.explain.scope import within
from serpmart.phrases import printable
from serpmart.report.blocks import Block, Cell, Note
from serpmart.web import parts
from serpmart.web.content import Content, Section
from serpmart.web.links import linked
from serpmart.web.pages.items import ATTRIBUTES, METRICS, knows_what_was_shown, queries_of
from serpmart.web.view import View


def item(view: View) -> Content:
    say, item_id = view.say, view.address["id"]
    listed = next(iter(view.rows("from dim_item where item_id = $id", id=item_id)), {})
    status = listed.get("status") or item_status(view.db, item_id)
    rows = f"""
        from mart_item_daily
        where surface = $surface and item_id = $id and ({within(view.trend_period)} or {within(view.against)})"""
    days, now, before = parts.figures(view, METRICS, rows, id=item_id)
    days = parts.zero_on_other_days(view, days, "impressions", "clicks", "conversions", "revenue")
    notes: list[Block] = parts.comparison_notes(view)
    if not knows_what_was_shown(view):
        notes.append(Note(say.missing(Need.LISTS)))
    elif not now["impressions"]:
        reason = say(f"web_unshown.{'variant' if listed.get('parent_item_id') else status}")
        notes = [Note(say.sentences(say("web.not_shown", period=view.period), reason), tone="warn")]
    shown_for = [queries_of(view, "item_id = $id", id=item_id)] if now["impressions"] else []
    return Content(
        printable(listed.get("title") or item_id),
        [
            Section("", notes),
            Section(say("web_list.queries"), shown_for),
            Section(say("trends.title"), parts.trends(view, METRICS, days, now)),
        ],
        badge=None if status == "no_catalogue" else parts.status_cell(view, status),
        facts=list(_facts(view, listed)) if listed else [],
        tiles=parts.tiles(view, METRICS, now, before),
    )


def _facts(view: View, listed: Row) -> Iterator[Cell]:
    say = view.say
    yield Cell(printable(listed["item_id"]), "ID")
    if parent := listed["parent_item_id"]:
        yield Cell(say.item(parent), say("web.parent"))
    for name in ATTRIBUTES:
        if value := listed[name]:
            yield Cell(
                linked(say.group(value), view.link("attribute", name=name, value=value)), say.term("segment", name)
            )
    if listed["price"] is not None:
        yield Cell(say.number(listed["price"], "money"), say("web.price"))
    if listed["blocked_reason"]:
        yield Cell(printable(listed["blocked_reason"]), say("web.blocked_for"))
    if listed["removed_at"]:
        yield Cell(say.day(listed["removed_at"].astimezone(view.settings.zone).date()), say("web.removed_on"))
    for name, text in (("url", "web.item_page"), ("image_url", "web.picture")):
        if listed[name]:
            yield Cell(linked(say(text), listed[name]))
