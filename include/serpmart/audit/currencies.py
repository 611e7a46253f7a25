"""Figures that show whether all of a day's amounts are in the workspace's currency."""

from collections.abc import Collection
from datetime import date

from serpmart.audit.summary import Summary
from serpmart.audit.volumes import Volumes
from serpmart.base.durable import read_json, write_json
from serpmart.base.tables import Column
from serpmart.engines import Engine
from serpmart.workspace import Workspace

CURRENCY_COLUMNS = (
    Column("currency", "string", "definitions.currency, else that of the first logs that named one."),
    Column("other_currencies", "bigint", "How many others the day's conversions and refunds are in."),
    Column("other_currencies_in", "string", "Their codes."),
)

# An amount that names no currency is in the workspace's.
_IS_MONEY = "currency is not null and revenue <> 0"
_CURRENCIES = f"""
    select metric_date, currency from fct_conversion where {_IS_MONEY}
    union
    select metric_date, currency from fct_refund where {_IS_MONEY}
    order by currency"""


def add_currency_figures(summary: Summary, workspace: Workspace, payments: Volumes) -> None:
    if not (found := summary.rows(_CURRENCIES)):
        return
    currency = workspace.settings.definitions.currency or _first_currency(summary.engine, workspace, payments)
    for row in found:
        summary.days[row["metric_date"]]["currency"] = currency
        summary.note(row["metric_date"], "other_currencies", row["currency"] != currency, row["currency"])


def _first_currency(engine: Engine, workspace: Workspace, payments: Volumes) -> str | None:
    """The commonest currency of the first day that has one, for as long as that day's logs have it.

    It is saved, so that logs of earlier days that arrive later don't change the currency of published days.
    """
    record = workspace.state / "currency.json"
    with workspace.lock("currency"):
        found = []
        if kept := read_json(record):
            day = date.fromisoformat(kept["day"])
            if payments.digest(day) == kept["digest"]:
                return str(kept["currency"])
            found = [pair for pair in _logged(engine, payments, [day]) if pair[1] == kept["currency"]]
        for day, currency in found or _logged(engine, payments, payments.pieces):
            write_json(record, {"day": str(day), "currency": currency, "digest": payments.digest(day)})
            return currency
    return None


def _logged(engine: Engine, payments: Volumes, days: Collection[date]) -> list[tuple[date, str]]:
    """Each day's currencies, the earliest day and its commonest first."""
    found = engine.frame(f"""
        select metric_date, currency, count(distinct fields_key) as amounts
        from ({payments.rows(days)}) as payments where {_IS_MONEY}
        group by metric_date, currency order by metric_date, amounts desc, currency""")
    return list(zip(found.metric_date, found.currency, strict=True))
