"""The `sources` section of `serpmart.yml`."""

import re
from collections.abc import Mapping
from datetime import date
from typing import Annotated, Any, Self

from pydantic import Field, StringConstraints, create_model, model_validator

from serpmart.config.base import Section, ZoneName
from serpmart.config.logs import LOGS

REFERENCE_INPUTS = ("items", "blocklist", "judgments", "runs")
# Quoted text and comments are matched first, so that a colon within them is left alone.
_PLACEHOLDER = re.compile(r"""'[^']*'|"[^"]*"|`[^`]*`|--.*|/\*[\s\S]*?\*/|(?<![:\w]):(start|end|day)\b""")
_Query = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)]
_QUERIES: dict[str, Any] = {
    **{name: (_Query | None, Field(None, description=f"The query for one day's {name}.")) for name in LOGS},
    **{name: (_Query | None, Field(None, description=f"The query for all the {name}.")) for name in REFERENCE_INPUTS},
}
_Queries: Any = create_model("_Queries", __base__=Section, **_QUERIES)


class _Timing(Section):
    first_day: date | None = None
    """The first day of logs to fetch. Required with a query for logs."""
    late_days: int = Field(1, ge=0, le=365)
    """On how many more nights a day is fetched again, for rows that arrive late."""
    timezone: ZoneName | None = None
    """The zone of the database's times that have none, such as UTC. By default, the workspace's."""


class Source(_Queries, _Timing):
    ubi: _Query | None = None
    """The OpenSearch indices of User Behavior Insights, such as "ubi_queries,ubi_events"."""
    folders: dict[str, _Query] = {}
    """The query for one day's rows of each folder that a SELECT reads."""

    @property
    def logs(self) -> dict[str, str]:
        """The query for each folder of logs."""
        return {name: query for name in (*LOGS, "ubi") if (query := getattr(self, name))} | self.folders

    @property
    def reference(self) -> dict[str, str]:
        return {name: query for name in REFERENCE_INPUTS if (query := getattr(self, name))}

    @model_validator(mode="after")
    def _refuse_wrong_days(self) -> Self:
        if not self.logs and not self.reference:
            raise ValueError("it has no query. Add one, such as `searches` or `items`.")
        if self.logs and not self.first_day:
            raise ValueError("set first_day, the first day of logs to fetch.")
        for name, query in self.logs.items():
            used = _placeholders(query)
            if not (name == "ubi" and are_indices(query)) and "day" not in used and used != {"start", "end"}:
                raise ValueError(f"{name} must choose one day's rows, as in: where at >= :start and at < :end")
        for name, query in self.reference.items():
            if _placeholders(query):
                raise ValueError(f"{name} is fetched whole, so its query can't use :start, :end or :day.")
        return self


def are_indices(text: str) -> bool:
    """Whether a text names indices of OpenSearch, and is not SQL."""
    return bool(re.fullmatch(r"[^\s,]+(\s*,\s*[^\s,]+)*", text))


def fill_placeholders(query: str, values: Mapping[str, str]) -> str:
    return _PLACEHOLDER.sub(lambda found: values[found[1]] if found[1] else found[0], query)


def _placeholders(query: str) -> set[str]:
    return set(_PLACEHOLDER.findall(query)) - {""}


def source_variable(name: str) -> str:
    return f"SERPMART_SOURCE_{name.upper()}_URL"
