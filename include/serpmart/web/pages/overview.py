"""Overview: the report for any period."""

from collections.abc import Sequence
from dataclasses import replace
from typing import cast

from markupsafe import Markup

from serpmart.report.blocks import Block, Listing, Note, Story
from serpmart.report.page import TEMPLATES, contents
from serpmart.report.source import Source
from serpmart.web.content import Content, Section
from serpmart.web.links import linked
from serpmart.web.pages.systems import beside_experiments
from serpmart.web.tables import Table, from_listing
from serpmart.web.view import View


def overview(view: View) -> Content:
    address, title = view.address, view.say("web_page.report")
    if not any(day in view.period for day in view.snapshot.statuses):
        return Content(title, [Section("", [Note(view.say("web.no_days", period=view.period))])])
    chosen = (address.period("period"), address.period("against"), address["surface"] or None, view.segment)
    # A segment's causes are read from the facts, which takes seconds, so they wait for a link.
    has_causes = not view.segment or bool(address["causes"])
    page = view.snapshot.recent(
        (address.to("report"), has_causes),
        lambda: contents(view.snapshot.workspace, Source(view.db, view.settings, *chosen), view.say, has_causes),
    )
    # The report chooses these itself where the address has none, and the menus show its choice.
    view.period, view.surface = page.source.report_period, page.source.surface

    def body(sections: Sequence[Section]) -> Markup:
        shown = replace(page, sections=cast(dict[str, list[Block]], {part.title: part.blocks for part in sections}))
        return Markup(TEMPLATES.get_template("body.html").render(page=shown, say=view.say))

    causes = Note(linked(view.say("web.causes"), address.changed(causes=1)))
    sections = [] if has_causes or not page.tiles else [Section("change", [causes])]
    for name, blocks in page.sections.items():
        added = beside_experiments(view) if name == "experiments" else []
        sections.append(Section(name, [*(_sortable(f"{name}{n}", block) for n, block in enumerate(blocks)), *added]))
    return Content(title, sections, body=body)


def _sortable(name: str, block: Block) -> Block | Table:
    if isinstance(block, Story) and block.listing:
        return replace(from_listing(name, block.listing), story=block)
    return from_listing(name, block) if isinstance(block, Listing) else block
