"""Putting the page together."""

from jinja2 import Environment, PackageLoader, StrictUndefined

from serpmart.phrases import printable
from serpmart.report.blocks import Block, Listing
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
from serpmart.report.tiles import tiles
from serpmart.report.verdict import verdict
from serpmart.report.wording import Wording

_SECTIONS = (trends, funnel, positions, work_list, experiments, offline, merchandising, system, quality)


def render(source: Source, say: Wording) -> str:
    found = incidents(source)
    sections: dict[str, list[Block]] = {}
    if stories := list(alerts.blocks(source, say, found)):
        sections["alerts"] = stories
    for section in _SECTIONS if source.figures else (quality,):
        blocks = [block for block in section.blocks(source, say) if not isinstance(block, Listing) or block.rows]
        if blocks:
            sections[section.__name__.rpartition(".")[2]] = blocks
    environment = Environment(
        loader=PackageLoader("serpmart.report"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    return environment.get_template("page.html").render(
        say=say,
        title=source.settings.report.title or say("page.title"),
        day=source.report_day,
        figures_day=source.day,
        surface=printable(source.surface),
        timezone=source.settings.timezone,
        verdict=verdict(source, say, found),
        tiles=tiles(source, say),
        sections=sections,
    )
