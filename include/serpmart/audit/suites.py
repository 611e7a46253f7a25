"""Reading suites: the shipped ones, and a workspace's own."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from great_expectations.exceptions import ExpectationNotFoundError, SuiteParameterError
from great_expectations.expectations.expectation import Expectation
from great_expectations.expectations.expectation_configuration import ExpectationConfiguration
from great_expectations.expectations.registry import get_expectation_impl, list_registered_expectation_implementations
from pydantic import ConfigDict
from yaml import CSafeLoader

from serpmart.audit.results import Severity
from serpmart.base.errors import UsageError, did_you_mean
from serpmart.config.base import Section, load_yaml
from serpmart.workspace import suite_files


class _Part(Section):
    # Looking for docstrings would inspect every loaded module.
    model_config = ConfigDict(use_attribute_docstrings=False)


class _Entry(_Part):
    type: str
    kwargs: dict[str, Any] = {}
    name: str | None = None
    severity: Severity = "block"
    message: str | None = None
    message_ja: str = ""


class _SuiteFile(_Part):
    table: str | None = None
    expectations: list[_Entry] = []


@dataclass(frozen=True)
class Check:
    file: Path
    table: str
    name: str
    severity: Severity
    message: str
    message_ja: str
    expectation: Expectation

    def configuration(self, parameters: Mapping[str, Any]) -> ExpectationConfiguration:
        """What a validator runs, with each `{$PARAMETER: name}` filled in."""
        configuration = self.expectation.configuration
        configuration.meta = {"name": self.name}
        try:
            configuration.process_suite_parameters(dict(parameters))
        except SuiteParameterError as error:
            raise self.fault(str(error)) from None
        return configuration

    def fault(self, cause: str) -> UsageError:
        return UsageError(f"{self.file}: the check '{self.name}' can't be run. {cause}")


def read_checks(folder: Path) -> list[Check]:
    """The checks of every suite below a folder. A suite is for the table that it names, else its file's name."""
    checks = []
    for file in suite_files(folder):
        suite = load_yaml(file, _SuiteFile, CSafeLoader, " is not a suite")
        checks += [_check(file, suite.table or file.stem, entry) for entry in suite.expectations]
    return checks


def refuse_repeated_names(checks: list[Check]) -> None:
    first: dict[tuple[str, str], Check] = {}
    for check in checks:
        earlier = first.setdefault((check.table, check.name), check)
        if earlier is not check:
            raise check.fault(f"{earlier.file} already has a check of that name on {check.table}. Give it a `name`.")


def _check(file: Path, table: str, entry: _Entry) -> Check:
    name = entry.name or ".".join(filter(None, [str(entry.kwargs.get("column", "")), entry.type]))
    try:
        expectation = get_expectation_impl(entry.type)(**entry.kwargs)
    except ExpectationNotFoundError:
        hint = did_you_mean(entry.type, list_registered_expectation_implementations())
        raise UsageError(f"{file}: '{entry.type}' is not an expectation.{hint}") from None
    except Exception as error:  # each expectation checks its own arguments, and may raise any type
        raise UsageError(f"{file}: the kwargs of '{name}' are wrong. {' '.join(str(error).split())}") from None
    message = entry.message or f"{table} fails the check {name}."
    unwritten_ja = "" if entry.message else f"{table} が検査 {name} を通過しませんでした。"
    return Check(file, table, name, entry.severity, message, entry.message_ja or unwritten_ja, expectation)
