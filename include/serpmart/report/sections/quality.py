"""Whether the figures can be trusted: the audit's findings, and what became of every row."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator

from serpmart.alerts.wording import check_text
from serpmart.explain.rows import Row
from serpmart.phrases import printable
from serpmart.report.blocks import Block, Cell, Cells, Heading, Listing, Note
from serpmart.report.source import Source
from serpmart.report.sums import total
from serpmart.report.wording import Wording

_ROW_COUNTS = ("read", "kept", "duplicate", "rejected", "unreadable", "unattributed")
_UNCOUNTED = ("bot", "typing", "failed")
_LISTED, _MOST_FINDINGS = 20, 50


def blocks(source: Source, say: Wording) -> Iterator[Block]:
    yield from (Note(refusal.text, tone="warn") for refusal in source.refusals)
    failed = failed_checks(source)
    checks = sum(row["check_type"] == "expectation" for row in source.checks)
    if failed:
        headings = [Heading(say("quality.finding"), "text"), Heading(say("quality.effect"))]
        cells: Cells = [
            [
                finding(say, row),
                Cell(
                    say(f"quality.{row['severity']}"),
                    "" if source.is_one_day else say.day(row["metric_date"]),
                    "bad" if _blocks(row) else "warn",
                ),
            ]
            for row in failed[:_MOST_FINDINGS]
        ]
        rest = say("common.rest", table="mart_data_quality_daily") * (len(failed) > _MOST_FINDINGS)
        yield Listing(say("quality.failed", n=len(failed), total=checks), headings, cells, rest)
    elif checks and source.refusals:
        yield Note(say("quality.passed_in_part", n=checks))
    elif checks:
        yield Note(say("quality.passed", n=checks), tone="good")
    yield _row_counts(source, say)
    yield _uncounted(source, say)
    yield _event_names(source, say)
    yield _blocked_days(source, say)


def _grouped(checks: Iterable[Row], key: str) -> dict[str, list[Row]]:
    groups = defaultdict(list)
    for check in checks:
        groups[check[key] or ""].append(check)
    return groups


def _inputs(source: Source) -> dict[str, list[Row]]:
    """Each input's counts of rows, one for each day."""
    return _grouped((row for row in source.checks if row["check_type"] == "rows"), "table_name")


def _blocks(check: Row) -> bool:
    return check["severity"] == "block"


def failed_checks(source: Source) -> list[Row]:
    """The period's failed checks. Those that block the day come first."""
    failed = [row for row in source.checks if row["severity"] != "info" and not row["passed"]]
    return sorted(failed, key=lambda row: not _blocks(row))


def finding(say: Wording, check: Row) -> Cell:
    return Cell(check_text(say, check), printable(check["check_name"]))


def _row_counts(source: Source, say: Wording) -> Listing:
    headings = [Heading(say("quality.input"), "text")]
    headings += [Heading(say(f"quality.{name}")) for name in _ROW_COUNTS]
    cells: Cells = [
        [printable(table), *(say.number(total(rows, f"rows_{name}")) for name in _ROW_COUNTS)]
        for table, rows in _inputs(source).items()
    ]
    return Listing(say("quality.rows"), headings, cells, say("quality.rows_key"))


def _uncounted(source: Source, say: Wording) -> Listing:
    rows = _inputs(source).get("searches", [])
    headings = [Heading(say("quality.reason"), "text"), Heading(say("quality.pages"))]
    cells: Cells = [
        [say(f"quality.pages_{name}"), say.number(total(rows, f"rows_{name}"))] for name in _UNCOUNTED if rows
    ]
    return Listing(say("quality.uncounted"), headings, cells)


def _event_names(source: Source, say: Wording) -> Listing:
    unknown = _grouped((row for row in source.checks if row["event_kind"] == "unknown"), "check_name")
    counts = Counter({name: sum(row["events"] for row in rows) for name, rows in unknown.items()})
    headings = [Heading(say("quality.event_name"), "text"), Heading(say("quality.events"))]
    cells: Cells = [[printable(name), say.number(events)] for name, events in counts.most_common(_LISTED)]
    return Listing(say("quality.unknown_events"), headings, cells, say("quality.unknown_events_key"))


def _blocked_days(source: Source, say: Wording) -> Listing:
    rows = source.rows(
        f"""
        from mart_data_quality_daily
        where metric_date >= $first_day and metric_date < $start and severity = 'block' and not passed
        order by metric_date desc, check_name limit {_LISTED}""",
        start=source.report_period.first,
    )
    headings = [Heading(say("quality.finding"), "text"), Heading(say("quality.day"))]
    return Listing(say("quality.blocked_days"), headings, [[finding(say, r), say.day(r["metric_date"])] for r in rows])
