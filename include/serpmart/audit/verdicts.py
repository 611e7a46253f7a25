"""Runs one table's checks and gives a verdict for each day. Days are validated together where that is the same."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from math import isfinite
from typing import Any

from great_expectations.core import ExpectationValidationResult

from serpmart.audit.suites import Check
from serpmart.audit.validators import open_validator
from serpmart.base.tables import Table
from serpmart.engines import Engine
from serpmart.engines.spark_errors import cause_in
from serpmart.engines.sql import identifier, literal

# These judge each row by itself, so all days can be validated at once.
_ROW_BY_ROW = {
    "expect_column_values_to_be_between",
    "expect_column_values_to_be_in_set",
    "expect_column_values_to_not_be_in_set",
    "expect_column_values_to_be_null",
    "expect_column_values_to_not_be_null",
    "expect_column_values_to_match_regex",
    "expect_column_values_to_not_match_regex",
    "expect_column_values_to_match_like_pattern",
    "expect_column_values_to_not_match_like_pattern",
    "expect_column_value_lengths_to_be_between",
    "expect_column_value_lengths_to_equal",
    "expect_column_pair_values_to_be_equal",
    "expect_column_pair_values_a_to_be_greater_than_b",
}
_MOST_ROWS_LISTED = 200


@dataclass(frozen=True)
class Verdict:
    passed: bool
    observed: float | None


Verdicts = dict[tuple[str, date], Verdict]


@dataclass(frozen=True)
class Judge:
    """Validates a table that the engine holds by name."""

    engine: Engine
    table: Table
    days: Sequence[date]
    parameters: Mapping[str, Any]

    def verdicts(self, checks: Sequence[Check]) -> Verdicts:
        """By check name and day."""
        verdicts = self._whole_chunk([check for check in checks if _is_row_by_row(check)])
        remaining = [check for check in checks if (check.name, self.days[0]) not in verdicts]
        for day in self.days if remaining else ():
            verdicts |= self._one_day(remaining, day)
        return verdicts

    def _whole_chunk(self, checks: Sequence[Check]) -> Verdicts:
        """Verdicts of the checks that no row fails, and of those with few enough failing rows to list."""
        results = self._validate(self.table.name, checks, {"result_format": "BOOLEAN_ONLY"})
        failing = [check for check in checks if not results[check.name].success]
        listing = {
            "result_format": "SUMMARY",  # on Spark, COMPLETE would fetch every failing row
            "partial_unexpected_count": _MOST_ROWS_LISTED,
            "unexpected_index_column_names": [self.table.day_column],
            "return_unexpected_index_query": False,
        }
        results |= self._validate(self.table.name, failing, listing)
        verdicts: Verdicts = {}
        for check in checks:
            found = results[check.name].result
            listed = found.get("partial_unexpected_index_list", [])
            if results[check.name].success or len(listed) == found["unexpected_count"]:
                rows = Counter(row[self.table.day_column] for row in listed)
                verdicts |= {(check.name, day): Verdict(not rows[day], rows[day]) for day in self.days}
        return verdicts

    def _one_day(self, checks: Sequence[Check], day: date) -> Verdicts:
        rows = f"select * from {identifier(self.table.name)} where {self.table.day_column} = {literal(day)}"
        self.engine.view("audited_day", rows)
        results = self._validate("audited_day", checks, {"result_format": "BASIC"})
        return {(name, day): Verdict(bool(result.success), _observed(result)) for name, result in results.items()}

    def _validate(
        self, relation: str, checks: Sequence[Check], result_format: dict[str, Any]
    ) -> dict[str, ExpectationValidationResult]:
        if not checks:
            return {}
        configurations = [check.configuration(self.parameters) for check in checks]
        with open_validator(self.engine, relation) as validator:
            results = validator.graph_validate(configurations, {"result_format": result_format})
        # Results come back in any order, and one that crashed looks like one that failed.
        by_name = {result.expectation_config.meta["name"]: result for result in results if result.expectation_config}
        for check in checks:
            if cause := _crash(by_name[check.name]):
                if len(checks) > 1:
                    # Checks share queries, so only a run of its own shows which one is at fault.
                    for suspect in checks:
                        self._validate(relation, [suspect], result_format)
                raise check.fault(cause)
        return by_name


def _is_row_by_row(check: Check) -> bool:
    return check.expectation.expectation_type in _ROW_BY_ROW and getattr(check.expectation, "mostly", 1) == 1


def _crash(result: ExpectationValidationResult) -> str | None:
    """The error that a check raised, if any. Its info is one record, or one for each metric that raised."""
    info = result.exception_info or {}
    for record in [info] if "raised_exception" in info else info.values():
        if record["raised_exception"]:
            return cause_in(str(record["exception_message"])) or "It raised an exception."
    return None


def _observed(result: ExpectationValidationResult) -> float | None:
    value = result.result.get("unexpected_count", result.result.get("observed_value"))
    return float(value) if isinstance(value, int | float | Decimal) and isfinite(value) else None
