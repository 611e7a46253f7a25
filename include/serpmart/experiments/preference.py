"""An interleaving test's result on one day, for one pair of teams."""

from math import sqrt
from typing import Any

from scipy.special import stdtr, stdtrit

from serpmart.config.experiments import Plan
from serpmart.experiments.sequential import FAULTS, Boundary
from serpmart.experiments.sums import DENOMINATOR, NUMERATOR, Sums
from serpmart.experiments.verdict import LEAST_CONTRIBUTORS, LEAST_USERS, Verdict, judge


def read_preference(credit: Sums, leads: list[Sums], plan: Plan, pairs: int, days: int = 1) -> dict[str, Any]:
    """The preference, its intervals and its verdict.

    `credit` is each user's wins minus losses, over their clicked searches. Each of `leads` is a difference in how the
    two teams were shown, which is 0 on average in a fair draft.
    """
    fairness = min(1.0, len(leads) * min(map(_balance_p_value, leads)))
    row: dict[str, Any] = {"preference": credit.ratio, "fairness_p_value": fairness, "verdict": Verdict.TOO_LITTLE_DATA}
    if credit.ratio is not None and credit.has_variance and (error := credit.ratio_error):
        preference, freedom = credit.ratio, credit.users - 1
        row["p_value"] = float(2 * stdtr(freedom, -abs(preference) / error))
        row["fixed_ci_low"], row["fixed_ci_high"] = _around(preference, stdtrit(freedom, 1 - plan.alpha / 2) * error)
        boundary = Boundary(plan.alpha, plan.planned_users, pairs)
        row["days_needed"] = boundary.days_needed(plan.effect / error, credit.users, days)
        if credit.users >= LEAST_USERS and credit.contributors(DENOMINATOR) >= LEAST_CONTRIBUTORS:
            margin = boundary.critical_value(credit.users) * error
            row["ci_low"], row["ci_high"] = _around(preference, margin)
            row["sequential_p_value"] = boundary.p_value(preference / error, credit.users)
            row["verdict"] = judge(preference, margin, "higher")
    if fairness < FAULTS.alpha:
        row["verdict"] = Verdict.UNFAIR_TEAMS
    return row


def _around(preference: float, margin: float) -> tuple[float, float]:
    return max(-1.0, preference - margin), min(1.0, preference + margin)


def _balance_p_value(lead: Sums) -> float:
    """The p-value of the lead being 0. It is by user, because a service may use one seed for each user."""
    squares = lead.squares(NUMERATOR)
    return FAULTS.p_value(lead.total(NUMERATOR) / sqrt(squares), lead.users) if squares else 1.0
