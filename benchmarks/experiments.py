"""How often the experiment statistics are wrong, and what CUPED and interleaving save.

python benchmarks/experiments.py [--simulations 1000] [--only errors|claims|decisions|power|shop]
"""

import argparse
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice
from pathlib import Path
from statistics import NormalDist
from typing import Any

import numpy as np
import pandas as pd
import yaml
from scipy import stats

from serpmart.config.experiments import Plan
from serpmart.experiments.ab_test import Measured, read_test
from serpmart.experiments.decision import Action, decide
from serpmart.experiments.power import ab_duration, interleaving_duration, metric_growth, preference_growth
from serpmart.experiments.preference import read_preference
from serpmart.experiments.sample_ratio import check_split
from serpmart.experiments.sums import Sums

DAYS, PAST_DAYS = 28, 14
DECIDED = ("better", "worse")
# In standard errors, the effect that a two-sided 5% test finds four times in five.
FIXED_REACH = NormalDist().inv_cdf(0.975) + NormalDist().inv_cdf(0.8)
_COUNTRIES = (0.7, 0.25, 0.05)
_TASTE = 0.15
DECISION_CASES = (("ship", (0, 0)), ("ship", (0.2, 0.2)), ("differs", (0.15, 0.15)), ("device", (0, 0.4)))
# The metric, the effect, the users, and the days that a user stays.
POWER_CASES = {
    "CTR +17%": ("ctr", 0.17, 2000, None),
    "CTR +12%": ("ctr", 0.12, 2000, None),
    "CTR +25%, users stay 20 days": ("ctr", 0.25, 5000, 20),
    "revenue +35%": ("revenue", 0.35, 2000, None),
    "preference 0.05": ("preference", 0.05, 2000, None),
}


@dataclass(frozen=True)
class Traffic:
    """Users differ in how much they search (the top 1% make about 13% of searches) and in how readily they click."""

    users: int = 4000
    treated_share: float = 0.5
    lift: float = 0.0
    # Revenue per user, from rare orders of very unequal sizes, instead of CTR.
    is_revenue: bool = False


def daily_sums(traffic: Traffic, random: np.random.Generator) -> Iterator[dict[str, Sums]]:
    """A user enters the experiment with their first search."""
    activity = 0.2 * random.lognormal(0, 1.2, traffic.users)
    chance = random.beta(3, 7, traffic.users) * (0.05 if traffic.is_revenue else 0.8)
    is_treated = random.random(traffic.users) < traffic.treated_share

    def outcome(searches: np.ndarray, chance: np.ndarray) -> np.ndarray:
        hits = random.binomial(searches, chance)
        return hits * random.lognormal(3, 1, len(hits)) if traffic.is_revenue else hits

    terms = np.zeros((traffic.users, 5), order="F")
    terms[:, 0] = 1
    past = random.poisson(activity * PAST_DAYS)
    terms[:, 3], terms[:, 4] = outcome(past, chance), 1 if traffic.is_revenue else past
    searched = np.zeros(traffic.users)
    for _ in range(DAYS):
        searches = random.poisson(activity)
        searched += searches
        terms[:, 1] += outcome(searches, chance * (1 + traffic.lift * is_treated))
        terms[:, 2] = 1 if traffic.is_revenue else searched
        arms = {"control": (searched > 0) & ~is_treated, "treatment": (searched > 0) & is_treated}
        yield {name: Sums(terms.T * is_in @ terms) for name, is_in in arms.items()}


def simulate(traffic: Traffic, simulations: int, seed: int) -> pd.DataFrame:
    """A row for each experiment: its last day's reading, and what was concluded on any day."""
    plan = Plan(primary_metric="m", split={"control": 1 - traffic.treated_share, "treatment": traffic.treated_share})
    results = []
    for number in range(simulations):
        days = daily_sums(traffic, np.random.default_rng([seed, number]))
        readings = [read_test([Measured("m", "higher", arms)], plan, day)[1] for day, arms in enumerate(days, 1)]
        intervals = [(row["ci_low"], row["ci_high"]) for row in readings if row.get("ci_low") is not None]
        results.append(
            readings[-1]
            | {
                "was_decided": any(row["verdict"] in DECIDED for row in readings),
                "was_better": any(row["verdict"] == "better" for row in readings),
                "was_significant": any(row.get("p_value", 1) < 0.05 for row in readings),
                "always_covered": all(low <= traffic.lift <= high for low, high in intervals),
            }
        )
    return pd.DataFrame(results)


def error_rates(traffic: Traffic, simulations: int) -> dict[str, float]:
    null = simulate(traffic, simulations, seed=1)
    findable = FIXED_REACH * null["lift"].std()
    small = simulate(replace(traffic, lift=findable), simulations, seed=2)
    large = simulate(replace(traffic, lift=1.6 * findable), simulations, seed=3)
    covered = (small["fixed_ci_low"] <= findable) & (findable <= small["fixed_ci_high"])
    return {
        "A/A: fixed test alarms on day 28": (null["p_value"] < 0.05).mean(),
        "A/A: fixed test alarms, if read daily": null["was_significant"].mean(),
        "A/A: verdict is wrong on any day": null["was_decided"].mean(),
        "the lift L": findable,
        "L: fixed test finds it": (small["p_value"] < 0.05).mean(),
        "L: fixed interval covers it": covered.mean(),
        "L: always-valid interval covers it on all days": small["always_covered"].mean(),
        "1.6 L: verdict finds it on any day": large["was_better"].mean(),
        "1.6 L: verdict finds it on day 28": (large["verdict"] == "better").mean(),
        "CUPED variance reduction": null["variance_reduction"].astype(float).mean(),
    }


def failure_claims(times: float, simulations: int, rate: float = 0.02, treated_share: float = 0.5) -> dict[str, float]:
    """How often the variant is said to fail more, on any day, if it fails `times` as often as the control's `rate`.

    Failures cluster: 4% of 4,000 users have a bad connection, and make about two thirds of them.
    """
    claims = []
    for number in range(simulations):
        random = np.random.default_rng([4, number])
        activity, is_treated = 0.2 * random.lognormal(0, 1.2, 4000), random.random(4000) < treated_share
        chance = rate * np.where(random.random(4000) < 0.04, 16.6, 0.35) * np.where(is_treated, times, 1)
        terms, said = np.zeros((4000, 3)), []
        terms[:, 0] = 1
        for day in range(1, DAYS + 1):
            requests = random.poisson(activity)
            terms[:, 1] += random.binomial(requests, chance)
            terms[:, 2] += requests
            groups = {"control": terms[~is_treated], "treatment": terms[is_treated]}
            arms = {name: Sums.of_products(rows.T * (rows[:, 2] > 0) @ rows) for name, rows in groups.items()}
            row = read_test([Measured("error_rate", "lower", arms)], Plan(primary_metric="error_rate"), day)[1]
            is_significant = row.get("p_value", 1) < 0.05 and row["difference"] > 0
            said.append(("more_failures" in row.get("caveats", ""), is_significant))
        claims.append(np.any(said, axis=0))
    return dict(zip(("more_failures", "fixed test"), np.mean(claims, axis=0), strict=True))


def fault_claims(share: float, simulations: int) -> dict[str, float]:
    """How often a fault is named on any of 90 days, with 200 new users a day, if `share` of them fall on one side."""
    claims, nothing = [], Sums.of_products(np.zeros((1, 1)))
    users = 200 * np.arange(1, 91)
    for number in range(simulations):
        ours = np.random.default_rng([5, number]).binomial(200, share, 90).cumsum()
        splits = [check_split({"a": one, "b": n - one}, {"a": 1, "b": 1}) for one, n in zip(ours, users, strict=True)]
        # Each user's lead is 1 or -1.
        leads = [Sums.of_products(np.array([[n, lead], [lead, n]])) for lead, n in np.c_[2 * ours - users, users]]
        claims.append(
            (
                any(split.fault for split in splits),
                any(read_preference(nothing, [lead] * 2, Plan(), 1)["verdict"] == "unfair_teams" for lead in leads),
                max(split.chi_squared or 0 for split in splits) > stats.chi2.isf(0.01, 1),
            )
        )
    return dict(zip(("sample_ratio_mismatch", "unfair_teams", "fixed test"), np.mean(claims, axis=0), strict=True))


class Shoppers:
    """Users who return. Each has a pace of searching, a readiness to click, a taste between rankers, and segments.

    With `stay`, each is active for that many days on average, and new ones keep arriving.
    """

    def __init__(self, random: np.random.Generator, users: int = 2000, stay: float | None = None) -> None:
        self.random, self.day = random, 0
        self.activity = 0.6 * random.lognormal(0, 1, users)
        self.segments = {"device": random.integers(2, size=users), "country": random.choice(3, users, p=_COUNTRIES)}
        # Devices differ in CTR, so that one lift is not one difference.
        self.chance = random.beta(3, 7, users) * (0.5 + 0.4 * self.segments["device"])
        self.taste = random.normal(0, _TASTE, users)
        self.arrives = random.uniform(-4 * stay, 150, users) if stay else np.zeros(users)
        self.leaves = self.arrives + (random.exponential(stay, users) if stay else np.inf)

    def advance(self, lift: Any = 0, days: int = 1) -> np.ndarray:
        """Each user's searches, clicked searches and revenue in the next days."""
        active_days = np.minimum(self.leaves, self.day + days) - np.maximum(self.arrives, self.day)
        self.day += days
        done = np.zeros((3, len(self.activity)))
        searches = self.random.poisson(self.activity * np.maximum(active_days, 0))
        users = np.flatnonzero(searches)
        clicked = self.random.binomial(searches[users], np.minimum(1, self.chance * (1 + lift))[users])
        done[:, users] = searches[users], clicked, self.random.gamma(2 * self.random.binomial(clicked, 0.15), 25)
        return done

    def totals(self, lift: Any = 0) -> Iterator[dict[str, np.ndarray]]:
        """After 14 plain days, the terms of `Sums` for each metric, day by day. They are 0 until a user searches."""
        past = self.advance(days=PAST_DAYS)
        now = np.zeros_like(past)
        while True:
            now += self.advance(lift)
            is_in = 1.0 * (now[0] > 0)
            yield {
                "ctr": np.array([is_in, now[1], now[0], past[1] * is_in, past[0] * is_in]),
                "revenue": np.array([is_in, now[2], is_in, past[2] * is_in, is_in]),
            }

    def credit(self, preference: float) -> Iterator[np.ndarray]:
        """Day by day, each user's 1 if they clicked, wins less losses, clicked searches, and searches."""
        totals = np.zeros((4, len(self.activity)))
        while True:
            searches, clicked, _ = self.advance().astype(int)
            wins = self.random.binomial(clicked, np.clip((1 + preference + self.taste) / 2, 0, 1))
            totals[1:] += 2 * wins - clicked, clicked, searches
            totals[0] = totals[2] > 0
            yield totals


def daily_decisions(
    shoppers: Shoppers, lift: Any, plan: Plan, days: int, by_segment: bool = False
) -> Iterator[tuple[str, dict[str, Any]]]:
    """Each morning's decision on a 50/50 test, and its primary row."""
    is_treated = shoppers.random.random(len(shoppers.activity)) < 0.5

    def members(is_in: Any) -> dict[str, np.ndarray]:
        return {"control": np.flatnonzero(is_in & ~is_treated), "treatment": np.flatnonzero(is_in & is_treated)}

    def arms(terms: np.ndarray, among: dict[str, np.ndarray]) -> dict[str, Sums]:
        groups = {name: terms.take(users, axis=1) for name, users in among.items()}
        return {name: Sums(group @ group.T) for name, group in groups.items()}

    everyone = members(True)
    cells = {
        name: [members(values == value) for value in range(values.max() + 1)]
        for name, values in shoppers.segments.items()
        if by_segment
    }

    for day, terms in enumerate(islice(shoppers.totals(lift * is_treated), days), 1):
        segments = {
            name: {str(value): arms(terms[plan.primary_metric], among) for value, among in enumerate(values)}
            for name, values in cells.items()
        }
        metrics = [Measured(name, "higher", arms(its_terms, everyone)) for name, its_terms in terms.items()]
        rows = [row for row in read_test(metrics, plan, day, segments=segments) if row["variant"] == "treatment"]
        (primary,) = (row for row in rows if row["role"] == "primary")
        yield decide(primary, [row for row in rows if row["role"] == "guardrail"], plan).action, primary


def share_saying(word: str, lifts: tuple[float, float], simulations: int) -> float:
    """The share of experiments in which a decision, a segment's name or "differs" is said on any of 28 days.

    `lifts` has one lift for each device.
    """

    def is_said(number: int) -> bool:
        shoppers = Shoppers(np.random.default_rng([6, number]))
        lift = np.take(lifts, shoppers.segments["device"])
        for action, row in daily_decisions(shoppers, lift, Plan(), DAYS, by_segment=word not in list(Action)):
            differing = row.get("differing_segments", [])
            if word in (action, *differing) or (word == "differs" and differing):
                return True
        return False

    return np.mean([is_said(number) for number in range(simulations)])


def realised_power(metric: str, effect: float, users: int, stay: float | None, simulations: int) -> dict[str, float]:
    """Plan from 28 plain days as `serpmart power` does, then run the test on the same shop for the planned days."""
    plan, results = Plan(primary_metric=metric, effect=effect), []
    for number in range(simulations):
        shoppers = Shoppers(np.random.default_rng([9, number]), users, stay)
        if metric == "preference":
            # Each clicked search has one click, so none is a tie.
            history = [(day[3].sum(), day[[0, 2, 2]]) for day in islice(shoppers.credit(0), 14)]
            sums = [Sums.of_products(terms @ terms.T) for _, terms in history]
            growth = preference_growth([searches for searches, _ in history], sums, _TASTE**2)
            duration = interleaving_duration(growth, effect, plan)
            days = duration.days if duration else 0
            credits = (Sums.of_products(day[:3] @ day[:3].T) for day in islice(shoppers.credit(effect), days))
            fair = [Sums.of_products([[0]])]
            is_found = any(read_preference(credit, fair, plan, 1)["verdict"] == "better" for credit in credits)
        else:
            plain = list(islice(shoppers.totals(), 14))
            searches = [day["ctr"][2].sum() for day in plain]
            duration = ab_duration(
                metric_growth(searches, [Sums(d[metric] @ d[metric].T) for d in plain]), effect, plan
            )
            days = duration.days if duration else 0
            is_found = any(action == "ship" for action, _ in daily_decisions(shoppers, effect, plan, days))
        results.append((days, is_found))
    planned = [(days, is_found) for days, is_found in results if days]
    return {
        "median days": np.median([days for days, _ in planned]),
        "power": np.mean([is_found for _, is_found in planned]),
        "never": simulations - len(planned),
    }


def last_reading(effect: Any, query: str) -> pd.DataFrame:
    """Run the simulated shop through the pipeline: 14 plain days, then 14 with the experiment."""
    from serpmart import pipeline, warehouse
    from serpmart.simulate import Scenario, Simulation
    from serpmart.workspace import SETTINGS_FILE, Workspace

    scenario = Scenario(seed=5, days=28, searches_per_day=10_000, effects=[effect])
    with tempfile.TemporaryDirectory() as folder:
        root = Workspace.create(Path(folder) / "shop").root
        (root / SETTINGS_FILE).write_text(yaml.safe_dump(scenario.settings()))
        Simulation(scenario).write(root / "inbox")
        workspace = Workspace.open(root)
        pipeline.run(workspace)
        with warehouse.connect(workspace) as db:
            rows = db.execute(query).df()
    return rows[rows["metric_date"] == rows["metric_date"].max()]


def shop_gains() -> None:
    from serpmart.simulate import ABTest, Interleaving

    days = range(14, 28)
    ab = last_reading(ABTest(days), "from mart_experiment_daily where variant = 'treatment'").set_index("metric")
    mixed = last_reading(Interleaving(days), "from mart_interleaving_daily").iloc[0]
    # Both tests enrol the same users, and the users needed go with 1 / z².
    mixed_z = mixed["preference"] / ((mixed["fixed_ci_high"] - mixed["fixed_ci_low"]) / 2 / 1.96)
    ab["z"] = ab["lift"] / ((ab["fixed_ci_high"] - ab["fixed_ci_low"]) / 2 / 1.96)
    ab["times_the_users_of_interleaving"] = (mixed_z / ab["z"]) ** 2
    shown = ["ctr", "ndcg_at_10", "mrr_at_10", "item_views", "cvr", "credited_revenue"]
    print(ab.loc[shown, ["users", "lift", "z", "variance_reduction", "times_the_users_of_interleaving"]].to_string())
    print(f"interleaving: preference {mixed['preference']:.4f}, z {mixed_z:.1f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--simulations", type=int, default=1000)
    parser.add_argument("--only", choices=["errors", "claims", "decisions", "power", "shop"])
    arguments = parser.parse_args()
    if arguments.only in (None, "errors"):
        cases = {
            "CTR": Traffic(),
            "revenue, 90/10": Traffic(is_revenue=True, treated_share=0.1, users=8000),
        }
        rates = {name: error_rates(traffic, arguments.simulations) for name, traffic in cases.items()}
        print(pd.DataFrame(rates).to_string(float_format="{:.1%}".format))
    if arguments.only in (None, "claims"):
        rare_claims = partial(failure_claims, rate=0.0005, treated_share=0.1)
        for claims, sizes in ((failure_claims, (1, 3)), (rare_claims, (1, 20)), (fault_claims, (0.5, 0.52))):
            by_size = {size: claims(size, arguments.simulations) for size in sizes}
            print(pd.DataFrame(by_size).to_string(float_format="{:.1%}".format))
    if arguments.only in (None, "decisions"):
        for word, lifts in DECISION_CASES:
            print(f"{word}, with lifts {lifts}: {share_saying(word, lifts, arguments.simulations):.1%}", flush=True)
    if arguments.only in (None, "power"):
        for name, case in POWER_CASES.items():
            found = realised_power(*case, arguments.simulations)
            print(f"{name}:", ", ".join(f"{figure} {value:.3g}" for figure, value in found.items()), flush=True)
    if arguments.only in (None, "shop"):
        shop_gains()


if __name__ == "__main__":
    main()
