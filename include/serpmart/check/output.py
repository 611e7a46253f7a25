"""A check's result as lines of text."""

from collections.abc import Iterator

import yaml
from rich.cells import cell_len

from serpmart.base.errors import format_count
from serpmart.check.results import Mapped, Result, format_share

_MOST_NAMES = 40
_BAR_WIDTH = 40


def format_result(result: Result, timezone: str) -> Iterator[str]:
    for folder, sentence in result.sampled.items():
        yield f"inbox/{folder}: {sentence}"
        for mapped in (mapped for mapped in result.mapped if mapped.folder == folder):
            yield from _columns(mapped)
        yield ""
    if result.event_names:
        names = [(name, kind or "no kind", f"{rows:,}") for name, kind, rows in result.event_names[:_MOST_NAMES]]
        yield from ["Event names", *_table(names), ""]
    if result.clicks:
        yield from ["Clicks", *(f"  {sentence}" for sentence in result.clicks), ""]
    if result.hours:
        yield f"Searches by hour in {timezone}" + " (the sample is not of a whole day)" * (not result.covers_day)
        bars = ["#" * -(-_BAR_WIDTH * count // max(result.hours)) for count in result.hours]
        yield from [*(f"  {hour:02}  {bar}" for hour, bar in enumerate(bars)), ""]
    if result.findings:
        yield f"{format_count(len(result.findings), 'probable fault')}:"
        yield from (f"- {finding.text}" for finding in result.findings)
    elif result.sampled:
        yield "No fault was found in the sample."
    else:
        yield "There is nothing to check. Put logs under inbox/."
    if result.settings:
        yield from ["", "Merge this into serpmart.yml, then check again:", ""]
        yield from yaml.safe_dump(result.settings, allow_unicode=True, default_flow_style=None).splitlines()


def _columns(mapped: Mapped) -> Iterator[str]:
    rows = [(use.name, use.source, format_share(use.fill_rate), ", ".join(use.examples)) for use in mapped.columns]
    yield f"  {mapped.input}, {format_count(mapped.rows, 'row')}"
    yield from _table([("COLUMN", "SOURCE", "FILLED", "EXAMPLES"), *rows])
    if mapped.absent:
        yield f"  Empty: {', '.join(mapped.absent)}"
    if mapped.unread:
        ordered = sorted(mapped.unread.items(), key=lambda pair: pair[1] is None)
        names = [f"{name} ({match}?)" if match else name for name, match in ordered[:_MOST_NAMES]]
        more = f" and {len(ordered) - _MOST_NAMES:,} more" * (len(ordered) > _MOST_NAMES)
        yield f"  {'Attributes' if mapped.input == 'items' else 'Ignored'}: {', '.join(names)}{more}"


def _table(rows: list) -> list[str]:
    widths = [max(map(cell_len, column)) for column in zip(*rows, strict=True)]
    return [
        "  " + "  ".join(cell + " " * (width - cell_len(cell)) for cell, width in zip(row, widths, strict=True))
        for row in rows
    ]
