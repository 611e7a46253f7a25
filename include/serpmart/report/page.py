"""Putting the page together."""

from collections.abc import Iterable
from dataclasses import dataclass

from jinja2 import Environment, PackageLoader, StrictUndefined

from serpmart.alerts.concerns import read_concerns
from serpmart.alerts.record import Record
from serpmart.report.blocks import Block, Listing, Note
from serpmart.report.comparison import explain_change
from serpmart.report.incidents import incidents
from serpmart.report.sections import (
    alerts,
    experiments,
    funnel,
    merchandising,
    offline,
    positions,
    quality,
    system,
    trends,
    work_list,
)
from serpmart.report.source import Source
from serpmart.report.tiles import Tile, tiles
from serpmart.report.verdict import Verdict, verdict
from serpmart.report.wording import Wording
from serpmart.workspace import Workspace

_SECTIONS = (trends, funnel, positions, work_list, experiments, offline, merchandising, system, quality)
# The marts of the other sections are not kept by segment. Data quality is about the logs as a whole.
_SEGMENT_SECTIONS = (trends, funnel, positions, quality)

TEMPLATES = Environment(
    loader=PackageLoader("serpmart.report"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
)


@dataclass(frozen=True)
class Contents:
    """What `body.html` shows. `sections` has each section's blocks, by its name."""

    verdict: Verdict
    tiles: list[Tile]
    sections: dict[str, list[Block]]
    source: Source
    say: Wording


def contents(workspace: Workspace, source: Source, say: Wording, explains_change: bool = True) -> Contents:
    """Without `explains_change`, the causes of the change between two periods are left out. They take most time."""
    concerns = read_concerns(workspace, source.db, Record.read(workspace), say, source.report_day)
    source.concerns = list(filter(source.is_about, concerns))
    found, explanation = incidents(source), explain_change(source) if explains_change else None
    sections = {
        "change": _filled(alerts.change_blocks(source, say, explanation)),
        "alerts": _filled(alerts.blocks(source, say, found)),
    }
    shown = (_SEGMENT_SECTIONS if source.segment else _SECTIONS) if source.figures else (quality,)
    sections |= {section.__name__.rpartition(".")[2]: _filled(section.blocks(source, say)) for section in shown}
    if source.segment and source.figures:
        sections["positions"].append(Note(say("page.not_by_segment")))
    sections = {name: blocks for name, blocks in sections.items() if blocks}
    return Contents(verdict(source, say, found, explanation), tiles(source, say), sections, source, say)


def _filled(blocks: Iterable[Block]) -> list[Block]:
    return [block for block in blocks if not isinstance(block, Listing) or block.rows]


def render(page: Contents) -> str:
    """The report as one file."""
    title = page.source.settings.report.title or page.say("page.title")
    return TEMPLATES.get_template("page.html").render(page=page, say=page.say, title=title)
