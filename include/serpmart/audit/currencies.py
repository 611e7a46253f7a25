"""Figures that show whether all of a day's amounts are in the workspace's currency."""

from collections.abc import Collection
from datetime import date

from serpmart.audit.summary import Summary
from serpmart.audit.volumes import Volumes
from serpmart.base.currencies import SHARED_SIGNS
from serpmart.base.durable import read_json, write_json
from serpmart.base.tables import Column
from serpmart.engines import Engine
from serpmart.engines.sql import is_in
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
    codes = SHARED_SIGNS.get(currency or "")
    if codes and any(row["currency"] != currency for row in found):
        # The logs began with a sign such as `$`. It means the first of its currencies that they name.
        currency = _first_currency(summary.engine, workspace, payments, codes) or currency
    for row in found:
        is_same = currency in (row["currency"], *SHARED_SIGNS.get(row["currency"], ()))
        summary.days[row["metric_date"]]["currency"] = currency
        summary.note(row["metric_date"], "other_currencies", not is_same, row["currency"])


def _first_currency(engine: Engine, workspace: Workspace, payments: Volumes, among: Collection[str] = ()) -> str | None:
    """The commonest currency (of `among`, if given) of the first day that has one, while that day's logs have it.

    It is saved, so that logs of earlier days that arrive later don't change the currency of published days.
    """
    record = workspace.state / ("currency-of-sign.json" if among else "currency.json")
    with workspace.lock("currency"):
        found = []
        if (kept := read_json(record)) and (not among or kept["currency"] in among):
            day = date.fromisoformat(kept["day"])
            if payments.digest(day) == kept["digest"]:
                return str(kept["currency"])
            found = _logged(engine, payments, [day], [kept["currency"]])
        for day, currency in found or _logged(engine, payments, payments.pieces, among):
            write_json(record, {"day": str(day), "currency": currency, "digest": payments.digest(day)})
            return currency
    return None


def _logged(
    engine: Engine, payments: Volumes, days: Collection[date], among: Collection[str]
) -> list[tuple[date, str]]:
    """Each day's currencies, the earliest day and its commonest first."""
    found = engine.frame(f"""
        select metric_date, currency, count(distinct fields_key) as amounts
        from ({payments.rows(days)}) as payments where {_IS_MONEY} and {is_in("currency", among) if among else "true"}
        group by metric_date, currency order by metric_date, amounts desc, currency""")
    return list(zip(found.metric_date, found.currency, strict=True))
