"""`mart_policy_daily`: the CTR that another policy would have had, estimated from logged propensities."""

from datetime import timedelta
from statistics import NormalDist

from serpmart.base.errors import UsageError
from serpmart.base.tables import Column, Table
from serpmart.experiments.marts.runs import Row
from serpmart.experiments.marts.tables import POLICIES, POLICY_KEYS
from serpmart.experiments.marts.tallies import Tally, products_of
from serpmart.marts.mart import DailyMart, DayContext, Mart, Restated, SpanContext, SpanningMart

_EARLIER_DAYS = timedelta(days=27)
_CRITICAL_VALUE = NormalDist().inv_cdf(0.975)
# IPS divides the weighted clicks by the impressions, and self-normalised IPS by their weights.
_ESTIMATORS = {"ips": ("weighted_clicks", "covered"), "snips": ("weighted_clicks", "weights")}
_PRODUCTS = products_of([*_ESTIMATORS.values(), ("logged",), ("clicked",), ("squared_weights",)])
_SUMS = [f"p{n}" for n in range(len(_PRODUCTS))]
_WEIGHTS = Table(
    "state_policy_sums",
    "Sums over a day's users of their weighted impressions and clicks, and of the products of those.",
    (*POLICY_KEYS, *(Column(name, "double") for name in _SUMS)),
    key=POLICIES.key,
)


def _weights(context: DayContext) -> str | None:
    policies = context.settings.experiments.policies
    if not context.has_rows("fct_impression where propensity > 0"):
        return None
    if not policies and not context.has_rows(context.ref("policy_rival_surfaces")):
        return None
    logged = context.ref("policy_logged")
    for name, chance in policies.items():
        try:
            # Every row is tried, because an error may show on one row only.
            context.engine.frame(f"select max(cast(({chance}) as double)) as chance from {logged}")
        except Exception as error:  # Each engine has its own error types.
            raise UsageError(f"experiments.policies.{name} can't be computed: {error}") from None
    return context.sql(_WEIGHTS.name, policies=policies, products=_PRODUCTS)


def _build(context: SpanContext) -> Restated | None:
    import pandas as pd

    engine, first, last = context.engine, min(context.days), max(context.days) + _EARLIER_DAYS
    query = context.sql("policy_windows", first=first, last=last, earlier_days=_EARLIER_DAYS, names=_SUMS)
    windows = [(row, Tally(_PRODUCTS, row)) for row in engine.frame(query).to_dict("records")]
    rows = [row | _estimates(tally) for row, tally in windows if tally.total("covered")]
    # A day that changed has no rows left if its impressions are gone.
    published = engine.frame(f"select distinct metric_date from {context.ref(POLICIES.name)}")["metric_date"]
    days = sorted({row["metric_date"] for row in rows} | {day for day in published if first <= day <= last})
    return Restated(days, pd.DataFrame(rows, columns=POLICIES.column_names)) if days else None


def _estimates(tally: Tally) -> Row:
    total = tally.total
    impressions, squares = total("covered"), total("squared_weights")
    row: Row = {
        "impressions": impressions,
        "coverage": impressions / total("logged"),
        "effective_sample_size": total("weights") ** 2 / squares if squares else 0.0,
        "mean_weight": total("weights") / impressions,
    }
    if tally.has("clicked"):
        row |= {"clicked_impressions": total("clicked"), "logged_ctr": total("clicked") / impressions}
    # There is no estimate if the logs have nothing that the policy would show.
    if tally.has("clicked") and squares:
        for name, terms in _ESTIMATORS.items():
            sums = tally.sums(terms)
            row[name] = value = sums.ratio
            # Without a click the variance is 0, and an interval would claim certainty.
            if value and sums.has_variance:
                margin = _CRITICAL_VALUE * sums.ratio_error
                row |= {f"{name}_low": max(0.0, value - margin), f"{name}_high": value + margin}
    return row


MARTS: list[Mart] = [
    DailyMart(_WEIGHTS, _weights, (_WEIGHTS.name, "policy_rival_surfaces")),
    SpanningMart(POLICIES, _build, ("policy_windows",)),
]
