"""The morning report: one HTML file with no script, which loads nothing."""

from datetime import date
from pathlib import Path
from uuid import uuid4

from serpmart import warehouse
from serpmart.alerts.concerns import read_concerns
from serpmart.alerts.record import Record
from serpmart.base.durable import swap_in
from serpmart.base.errors import UsageError
from serpmart.base.tables import Language
from serpmart.report.page import render
from serpmart.report.source import Source
from serpmart.report.wording import Wording
from serpmart.workspace import Workspace

__all__ = ["write_report"]


def write_report(
    workspace: Workspace, day: date | None = None, language: Language | None = None, output: Path | None = None
) -> Path:
    """Write the report to `output`, or else to `reports/<day>.html` and, for the latest day, `reports/latest.html`."""
    settings = workspace.settings
    if output and output.suffix.lower() not in (".html", ".htm"):
        raise UsageError(f"The report is a web page. Name a file that ends in .html, not {output}.")
    with warehouse.connect(workspace) as db:
        source = Source(db, settings, day)
        say = Wording(language or settings.report.language, settings.report.currency, source.metrics)
        source.concerns = read_concerns(workspace, db, Record.read(workspace), say, source.report_day)
        page = render(source, say)
    path = output or workspace.reports / f"{source.report_day}.html"
    _write(path, page)
    if not output and source.report_day >= source.latest_day:
        _write(workspace.reports / "latest.html", page)
    return path


def _write(path: Path, page: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{uuid4().hex}.draft")
    try:
        draft.write_text(page, encoding="utf-8")
        swap_in(draft, path)
    finally:
        draft.unlink(missing_ok=True)
