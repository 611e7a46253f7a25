"""The report of a day or a longer period: one HTML file with no script, which loads nothing."""

import re
from datetime import date, timedelta
from pathlib import Path
from uuid import uuid4

from serpmart import warehouse
from serpmart.base.digests import digest_of
from serpmart.base.durable import swap_in
from serpmart.base.errors import UsageError
from serpmart.base.periods import Period
from serpmart.base.tables import Language
from serpmart.explain.scope import Segment
from serpmart.report.page import contents, render
from serpmart.report.source import Source
from serpmart.report.wording import Wording
from serpmart.workspace import Workspace

__all__ = ["write_period_reports", "write_report"]


def write_report(
    workspace: Workspace,
    day: Period | date | str | None = None,
    language: Language | None = None,
    output: Path | None = None,
    *,
    against: Period | date | str | None = None,
    surface: str | None = None,
    segment: Segment | None = None,
) -> Path:
    """Write the report of a day or a period to `output`, or else to `reports/<period>.html`.

    The latest day's report is also written to `reports/latest.html`, unless it has one of the last three arguments.
    """
    settings = workspace.settings
    if output and output.suffix.lower() not in (".html", ".htm"):
        raise UsageError(f"The report is a web page. Name a file that ends in .html, not {output}.")
    period, against = (None if one is None else Period.of(one) for one in (day, against))
    with warehouse.connect(workspace) as db:
        source = Source(db, settings, period, against, surface, segment)
        language = language or settings.report.language
        say = Wording(language, settings.report.currency, source.metrics, source.report_period.last.year)
        page = render(contents(workspace, source, say))
    choices = [f"vs_{against}"] * bool(against) + [_file_safe(name) for name in (surface, *(segment or ())) if name]
    path = output or workspace.reports / ("_".join([str(source.report_period), *choices]) + ".html")
    _write(path, page)
    if not (output or choices) and source.is_one_day and source.report_day >= source.latest_day:
        _write(workspace.reports / "latest.html", page)
    return path


def write_period_reports(workspace: Workspace) -> list[Path]:
    """Write the last whole week or month, for each kind in `report.periods`.

    Every run writes them again, so that they include late events.
    """
    if not workspace.settings.report.periods or not workspace.warehouse.exists():
        return []
    with warehouse.connect(workspace) as db:
        source = Source(db, workspace.settings)
    # Today is not over, so it ends no period.
    next_day = min(source.latest_day + timedelta(days=1), source.today)
    running = {"week": Period.week_of(next_day), "month": Period.month_of(next_day)}
    ended = [running[kind].previous() for kind in dict.fromkeys(workspace.settings.report.periods)]
    return [write_report(workspace, period) for period in ended if any(day in period for day in source.statuses)]


def _file_safe(text: str) -> str:
    """At most 16 characters. A longer name ends in a digest, so that names which start alike get different files."""
    safe = re.sub(r"[^\w-]", "-", text)
    return safe if len(safe) <= 16 else f"{safe[:11]}-{digest_of(text)[:4]}"


def _write(path: Path, page: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{uuid4().hex}.draft")
    try:
        draft.write_text(page, encoding="utf-8")
        swap_in(draft, path)
    finally:
        draft.unlink(missing_ok=True)
