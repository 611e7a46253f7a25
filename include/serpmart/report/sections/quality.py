"""Whether the figures can be trusted: the audit's findings, and what became of every row."""

from collections.abc import Iterator

from serpmart.alerts.wording import check_text
from serpmart.explain.rows import Row
from serpmart.phrases import printable
from serpmart.report.blocks import Block, Cell, Cells, Heading, Listing, Note
from serpmart.report.source import Source
from serpmart.report.wording import Wording

_ROW_COUNTS = ("read", "kept", "duplicate", "rejected", "unreadable", "unattributed")
_UNCOUNTED = ("bot", "typing", "failed")
_LISTED = 20


def blocks(source: Source, say: Wording) -> Iterator[Block]:
    yield from (Note(refusal.text, tone="warn") for refusal in source.refusals)
    failed = failed_checks(source)
    checks = sum(row["check_type"] == "expectation" for row in _rows(source))
    if failed:
        headings = [Heading(say("quality.finding"), "text"), Heading(say("quality.effect"))]
        cells: Cells = [
            [finding(say, row), Cell(say(f"quality.{row['severity']}"), tone="bad" if _blocks(row) else "warn")]
            for row in failed
        ]
        yield Listing(say("quality.failed", n=len(failed), total=checks), headings, cells)
    elif checks and source.refusals:
        yield Note(say("quality.passed_in_part", n=checks))
    elif checks:
        yield Note(say("quality.passed", n=checks), tone="good")
    yield _row_counts(source, say)
    yield _uncounted(source, say)
    yield _event_names(source, say)
    yield _blocked_days(source, say)


def _rows(source: Source) -> list[Row]:
    return source.rows("from mart_data_quality_daily where metric_date = $report_day order by table_name, check_name")


def _blocks(check: Row) -> bool:
    return check["severity"] == "block"


def failed_checks(source: Source) -> list[Row]:
    """The day's failed checks. Those that block the day come first."""
    failed = [row for row in _rows(source) if row["severity"] != "info" and not row["passed"]]
    return sorted(failed, key=lambda row: not _blocks(row))


def finding(say: Wording, check: Row) -> Cell:
    return Cell(check_text(say, check), printable(check["check_name"]))


def _row_counts(source: Source, say: Wording) -> Listing:
    headings = [Heading(say("quality.input"), "text")]
    headings += [Heading(say(f"quality.{name}"), is_on_phone=name != "kept") for name in _ROW_COUNTS]
    cells: Cells = [
        [printable(row["table_name"]), *(say.number(row.get(f"rows_{name}")) for name in _ROW_COUNTS)]
        for row in _rows(source)
        if row["check_type"] == "rows"
    ]
    return Listing(say("quality.rows"), headings, cells, say("quality.rows_key"))


def _uncounted(source: Source, say: Wording) -> Listing:
    headings = [Heading(say("quality.reason"), "text"), Heading(say("quality.pages"))]
    cells: Cells = [
        [say(f"quality.pages_{name}"), say.number(row.get(f"rows_{name}"))]
        for row in _rows(source)
        for name in _UNCOUNTED
        if (row["check_type"], row["table_name"]) == ("rows", "searches")
    ]
    return Listing(say("quality.uncounted"), headings, cells)


def _event_names(source: Source, say: Wording) -> Listing:
    rows = [row for row in _rows(source) if row["event_kind"] == "unknown"]
    rows.sort(key=lambda row: -row["events"])
    headings = [Heading(say("quality.event_name"), "text"), Heading(say("quality.events"))]
    cells: Cells = [[printable(row["check_name"] or ""), say.number(row["events"])] for row in rows[:_LISTED]]
    return Listing(say("quality.unknown_events"), headings, cells, say("quality.unknown_events_key"))


def _blocked_days(source: Source, say: Wording) -> Listing:
    rows = source.rows(f"""
        from mart_data_quality_daily
        where metric_date >= $first_day and metric_date < $report_day and severity = 'block' and not passed
        order by metric_date desc, check_name limit {_LISTED}""")
    headings = [Heading(say("quality.finding"), "text"), Heading(say("quality.day"))]
    return Listing(say("quality.blocked_days"), headings, [[finding(say, r), say.day(r["metric_date"])] for r in rows])
