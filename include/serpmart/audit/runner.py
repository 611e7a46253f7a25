"""Running the suites of one audit."""

import re
from collections.abc import Mapping, Sequence
from datetime import date
from typing import Any

from serpmart.audit.facts_summary import FACTS_BY_DAY, add_fact_figures
from serpmart.audit.marts_summary import MARTS_BY_DAY, add_mart_figures
from serpmart.audit.results import CheckResult
from serpmart.audit.suites import Check, read_checks, refuse_repeated_names
from serpmart.audit.summary import Summary
from serpmart.audit.verdicts import Judge, Verdict
from serpmart.base.errors import UsageError, did_you_mean
from serpmart.base.resources import shipped
from serpmart.base.tables import Table
from serpmart.engines import open_engine
from serpmart.storage.chunk import Chunk
from serpmart.storage.fact_tables import fact_tables
from serpmart.storage.ledger import Snapshot
from serpmart.storage.reference import REFERENCE_TABLES
from serpmart.workspace import Workspace


def run_suites(workspace: Workspace, chunk: Chunk, tables: Sequence[Table], snapshot: Snapshot) -> list[CheckResult]:
    settings = workspace.settings
    own_checks = read_checks(workspace.suites)
    checks = read_checks(shipped("expectations")) + own_checks
    refuse_repeated_names(checks)
    tables = [table for table in tables if table.day_column]
    filled = [table for table in tables if chunk.files(table)]
    is_of_facts = all(table.name in fact_tables() for table in tables)
    with open_engine(settings, chunk.folder, chunk.searches) as engine:
        readable = fact_tables() if is_of_facts else fact_tables() | REFERENCE_TABLES
        for table in (readable | {table.name: table for table in tables}).values():
            engine.attach(table, chunk.files(table))
        summary = Summary(engine, FACTS_BY_DAY if is_of_facts else MARTS_BY_DAY, chunk.days)
        if is_of_facts:
            add_fact_figures(summary, filled, workspace, snapshot)
        else:
            _refuse_unknown_tables(own_checks, tables)
            add_mart_figures(summary, tables, filled, settings)
        summary.store()
        results = []
        for table in (summary.table, *tables):
            suite = [check for check in checks if check.table == table.name]
            verdicts = Judge(engine, table, chunk.days, settings.audit.model_dump()).verdicts(suite)
            results += [
                _result(check, day, verdicts[check.name, day], summary.days[day] if table is summary.table else {})
                for check in suite
                for day in chunk.days
            ]
        return results


def _refuse_unknown_tables(checks: Sequence[Check], marts: Sequence[Table]) -> None:
    """Refuse a suite whose table is not audited, as it would silently never run."""
    known = [*fact_tables(), *(table.name for table in (FACTS_BY_DAY, MARTS_BY_DAY, *marts))]
    for check in checks:
        if check.table not in known:
            raise UsageError(
                f"{check.file}: '{check.table}' is not an audited table. A suite names a fact or a daily mart, "
                f"with `table:` or by its file's name.{did_you_mean(check.table, known)}"
            )


def _result(check: Check, day: date, verdict: Verdict, figures: Mapping[str, Any]) -> CheckResult:
    """Build a check's result. On a summary, `observed` is the day's figure, and the message can quote any figure."""
    figure = figures.get(getattr(check.expectation, "column", ""), verdict.observed)
    observed = None if isinstance(figure, str | date) else figure
    values = {**figures, "observed": observed}
    in_japanese = values | {name.removesuffix("_ja"): text for name, text in figures.items() if name.endswith("_ja")}
    has_message = not verdict.passed or (check.severity == "info" and observed is not None)
    return CheckResult(
        day=day,
        table=check.table,
        check=check.name,
        severity=check.severity,
        passed=verdict.passed,
        observed=observed,
        message=_filled(check.message, values, "unknown") if has_message else "",
        message_ja=_filled(check.message_ja, in_japanese, "不明") if has_message else "",
    )


def _filled(message: str, values: Mapping[str, Any], unknown: str) -> str:
    return re.sub(r"\{(\w+)(%?)\}", lambda field: _format_field(field, values, unknown), message)


def _format_field(field: re.Match[str], values: Mapping[str, Any], unknown: str) -> str:
    """Format `{name}` or, for a percentage, `{name%}`. Any other braces stay as they were written."""
    value = values.get(field[1], field[0])
    if not isinstance(value, int | float):
        return unknown if value is None else str(value)
    if field[2]:
        return f"{value:.0%}"
    return f"{value:,.0f}" if abs(value) >= 10 else f"{value:.3g}"
