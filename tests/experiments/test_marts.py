"""Small experiments with known answers, through the whole pipeline."""

from datetime import date, timedelta
from unittest.mock import patch

import duckdb
import numpy as np
import pandas as pd
import pytest
from scipy import stats

from serpmart.base.errors import UsageError
from serpmart.metrics.registry import BUILT_IN
from serpmart.metrics.search_metric import Ratio
from serpmart.pipeline.catalog import all_marts
from serpmart.report.sections.experiments import blocks
from serpmart.report.source import Source
from serpmart.report.wording import Wording
from tests.support import Shop, at, event, search

SETTINGS = {
    "segments": ["device"],
    "metrics": {"slow_rate": {"numerator": "latency_ms > 100", "better": "lower"}},
    "experiments": {
        "plans": {
            "three_arms": {"split": {"control": 1, "b": 1, "c": 1}},
            "it's dated": {"start": date(2026, 12, 2), "end": date(2026, 12, 2), "control": "old"},
            "guarded": {"guardrails": ["mean_latency_ms"]},
            "timeouts": {"guardrails": ["zero_hit_rate"]},
            "unmeasured": {"primary_metric": "mean_latency_ms"},
            "cased": {"split": {"control": 1, "new": 1}},
            "two_devices": {"split": {"control": 9, "new": 1}},
        }
    },
}
ARMS = ("control", "new")


class Logs:
    def __init__(self):
        self.searches, self.events = [], []

    def add(self, user, day, clicked="", revenue=None, **more):
        # Searches are spread out, so that none looks like typing.
        name, seconds = f"s{len(self.searches)}", 7 * len(self.searches) % 36_000
        self.searches.append(search(name, at("06:00", day, seconds), user, items="ABCD", **more))
        later = at("06:00", day, seconds + 2)
        self.events += [event("click", later, item, user, search_id=name) for item in clicked]
        if revenue:
            self.events.append(event("purchase", later, "A", user, search_id=name, revenue=revenue))


@pytest.fixture(scope="module")
def spend():
    random = np.random.default_rng(0)
    before = random.gamma(2, 50, 400).round(2)
    now = (np.outer(before, [0.5, 0.5]) + random.gamma(2, 10, (400, 2))).round(2)
    return pd.DataFrame({"arm": ARMS * 200, "before": before, "day2": now[:, 0], "day3": now[:, 1]})


@pytest.fixture(scope="module")
def shop(tmp_path_factory, spend):
    logs = Logs()
    for n in range(1000):
        logs.add(f"t{n}", 1, "A" * (n % 2), experiment="three_arms", variant="bc"[n % 2])
    for n in range(100):
        logs.add(f"x{n}", 1, "A", experiment="crossed", variant=ARMS[n % 2])
        logs.add(f"x{n}", 2, experiment="crossed", variant=ARMS[(n + (n < 5)) % 2])
    for n in range(40):
        logs.add(None, 1, "B" * (n < 10), experiment="anonymous", variant=ARMS[n % 2])
        logs.add(f"m{n}" if n < 30 else None, 1, experiment="some_anonymous", variant=ARMS[n % 2])
        for day in (1, 2, 3):
            logs.add(f"d{n}", day, experiment="it's dated", variant=("old", "new")[n % 2])
    for n in range(600):
        arm, other = ARMS[n % 2], ARMS[n // 2 % 2]
        clicked = "A" * (n % 10 in (0, 1, 3, 5))
        logs.add(f"g{n}", 1, clicked, latency_ms=80 + 40 * (n % 2), experiment=["guarded", "b"], variant=[arm, other])
    for n in range(600):
        # Both arms click alike, on easy searches only. The new one fails on the hard ones.
        arm, is_hard = ARMS[n % 2], n % 10 < 4
        fails = is_hard and arm == "new"
        logs.add(f"f{n}", 1, "A" * (not is_hard), is_failed=fails, experiment="timeouts", variant=arm)
        logs.add(f"n{n}", 1, "A" * (n % 10 in (0, 1, 3, 5)), experiment="unmeasured", variant=arm)
    logs.add("crawler", 1, is_failed=True, user_agent="Googlebot/2.1", experiment="timeouts", variant="control")
    for n in range(40):
        logs.add(f"k{n}", 1, experiment="cased", variant=ARMS[n % 2].title())
    for n in range(400):
        # Of users with two devices, each drawn 90/10, 81% stay in control, 1% in new, and 18% are seen in both.
        for arm in ARMS if n < 72 else [ARMS[n < 76]]:
            logs.add(f"w{n}", 1, experiment="two_devices", variant=arm)
    for n in range(1000):
        arm, is_new, kind = ARMS[n % 2], n % 2, n // 2 % 10
        # The variant gains clicks, and its orders are 60% smaller.
        logs.add(
            f"c{n}", 3, "A" * (kind < 4 + 3 * is_new), (kind < 4) * (100 - 60 * is_new), experiment="cheap", variant=arm
        )
        logs.add(f"y{n}", 3, "A" * (kind < 4 + 3 * is_new), experiment="typo", variant=arm)
        logs.add(f"p{n}", 3, experiment="lopsided", variant=arm, device=("ios", "web")[is_new])
        # Only those who start on iOS gain. Some go on to the web.
        is_ios = n < 500
        clicked = "A" * (kind < 3 + 5 * is_new * is_ios)
        logs.add(f"h{n}", 2, clicked, experiment="uneven", variant=arm, device="ios" if is_ios else "web")
        logs.add(f"h{n}", 3, clicked, experiment="uneven", variant=arm, device="web")
        logs.add(f"v{n}", 3, experiment="many", variant=arm, device=f"model {n // 2 % 25:02}")
    for n in range(2):
        logs.add(f"stray{n}", 3, experiment="typo", variant="nwe")
    for n, user in enumerate(spend.itertuples()):
        logs.add(f"r{n}", 1, "A", user.before)
        logs.add(f"r{n}", 2, "A", user.day2, experiment="spend", variant=user.arm)
        logs.add(f"r{n}", 3, "A", user.day3, experiment="spend", variant=user.arm)

    for n in range(400):
        teams = ["control", "bold"][:: 1 if n % 2 else -1] * 2
        ours, theirs = "AB"[teams.index("bold")], "AB"[teams.index("control")]
        # Of every 8 users: 4 wins, a loss by two clicks on one item, a tie, and 2 without a click.
        clicked = [ours, ours, ours, ours, theirs * 2, "AB", "", ""][n % 8]
        labels = {"experiment": ["draft", "beside"], "variant": ["interleaved", ARMS[n // 8 % 2]]}
        logs.add(f"i{n}", 1 + n // 200, clicked, teams=teams, **labels)
        logs.add(f"u{n}", 1, "A", teams=list("baab"), experiment="rigged")
    for n in range(300):
        logs.add("fan", 1, "AB"[n % 2], teams=list("baba" if n % 2 == 0 else "abab"))

    shop = Shop(tmp_path_factory.mktemp("experiments") / "shop", **SETTINGS)
    shop.deliver("searches", logs.searches)
    shop.deliver("events", logs.events)
    report = shop.run()
    assert report.is_ok, report.summary()
    return shop


def reading(shop, experiment, day, metric="ctr"):
    rows = shop.frame(f"from mart_experiment_daily where metric_date = '2026-12-0{day}' and metric = '{metric}'")
    return rows[rows["experiment"] == experiment].set_index("variant").sort_index()


def reported(shop, experiment, day=1, place=0):
    with duckdb.connect(shop.root / "warehouse.duckdb", read_only=True) as db:
        source = Source(db, shop.workspace.settings, date(2026, 12, day))
        with patch("serpmart.report.sections.experiments._COMPARISONS", 100):
            listings = list(blocks(source, Wording("en", "", source.metrics)))
    return [listing for listing in listings if getattr(listing, "title", "").startswith(experiment)][place]


def decision(shop, experiment, day):
    rows = shop.frame(f"from mart_experiment_decision_daily where metric_date = '2026-12-0{day}'")
    (row,) = rows[rows["experiment"] == experiment].itertuples()
    return row


def test_more_clicks_with_less_revenue_is_not_shipped_and_revenue_takes_the_blame(shop):
    row, listing = decision(shop, "cheap", 3), reported(shop, "cheap", 3)
    assert (row.decision, row.reason, row.guardrails) == ("dont_ship", "guardrail_breached", "revenue")
    assert row.line_en.startswith("Don't ship. A guardrail is breached: Revenue per user −60.0% (")
    assert row.line_ja.startswith("不採用：ガードレール違反があります（1人あたり売上 −60.0%")
    assert (listing.badge.tone, listing.lead[0].text) == ("bad", row.line_en)
    assert [(cells[0].text, cells[-1].tone) for cells in listing.rows[:2]] == [
        ("Click-through rate", "good"),
        ("Revenue per user", "bad"),
    ]


def test_two_users_in_a_mistyped_variant_are_left_out_and_named(shop):
    rows = reading(shop, "typo", 3)
    assert rows["verdict"].to_dict() == {"control": "control", "new": "better"}
    assert rows["note"]["new"] == "Stray variants are left out (users: 2): nwe."
    assert decision(shop, "typo", 3).decision == "ship"
    assert "left out: nwe" in reported(shop, "typo", 3).caption


def test_equal_arms_on_different_devices_get_no_verdict(shop):
    row = reading(shop, "lopsided", 3).loc["new"]
    assert (row["verdict"], row["caveats"]) == ("sample_ratio_mismatch", "unbalanced_segment")
    assert row["srm_p_value"] < 1e-90
    assert decision(shop, "lopsided", 3).line_en.startswith(
        "No decision. The variants have different mixes of “device”"
    )


def test_a_user_stays_in_their_first_segment_and_an_uneven_effect_is_named(shop):
    rows = shop.rows("""
        select segment_value, control_users, users, control_value, value, verdict, effect_differs
        from mart_experiment_segment_daily where experiment = 'uneven' and metric_date = '2026-12-03' order by 1""")
    assert rows == [("ios", 250, 250, 0.3, 0.8, "better", True), ("web", 250, 250, 0.3, 0.3, "inconclusive", True)]
    assert "The effect differs by “device”." in decision(shop, "uneven", 3).line_en
    assert (reported(shop, "uneven", 3, 1).is_folded, reported(shop, "many", 3, 1).is_folded) == (False, True)


def test_a_segments_smaller_values_are_summed(shop):
    users = shop.rows("select segment_value, users from mart_experiment_segment_daily where experiment = 'many'")
    assert dict(users) == {f"model {n:02}": 20 for n in range(10)} | {"(other)": 300}


def test_a_test_that_is_no_longer_logged_or_is_past_its_end_has_ended(shop):
    running, ended = decision(shop, "b", 1), decision(shop, "b", 2)
    assert (running.decision, running.days_needed) == ("keep_running", reading(shop, "b", 1)["days_needed"]["new"])
    assert (ended.decision, str(ended.ended_on)[:10]) == ("stop", "2026-12-01")
    assert decision(shop, "it's dated", 2).line_en == "Stop. The test has ended without a clear result."
    (line,) = (line.text for line in reported(shop, "Interleaving", 3).lead if line.detail.startswith("draft"))
    assert (line[:5], line.endswith("The test has ended.")) == ("Ship.", True)


def test_a_lift_is_called_adjusted_only_where_it_differs_from_the_values_beside_it(shop):
    ctr, revenue = reported(shop, "spend", 3).rows[:2]
    assert ("adjusted" in ctr[3].text, "adjusted" in revenue[3].text) == (False, True)


def test_a_declared_arm_that_nobody_reached_is_a_mismatch_with_no_verdict(shop):
    rows = reading(shop, "three_arms", 1)
    assert rows["users"].to_dict() == {"b": 500, "c": 500, "control": 0}
    assert list(rows["srm_chi_squared"]) == pytest.approx([500] * 3)
    assert rows["srm_p_value"]["b"] < 1e-90
    verdicts = shop.rows("select distinct verdict from mart_experiment_daily where experiment = 'three_arms'")
    assert verdicts == [("sample_ratio_mismatch",)]


def test_users_in_both_arms_are_left_out_and_counted_from_the_day_they_cross(shop):
    first, second = reading(shop, "crossed", 1), reading(shop, "crossed", 2)
    assert (first["users"].sum(), set(first["excluded_users"])) == (100, {0})
    assert (second["users"].sum(), set(second["excluded_users"])) == (95, {5})
    assert (second["numerator"].sum(), second["denominator"].sum()) == (95, 190)


@pytest.mark.parametrize(("experiment", "unit"), [("anonymous", "search"), ("some_anonymous", "mixed")])
def test_a_search_without_a_user_is_its_own_unit_and_the_row_says_so(shop, experiment, unit):
    assert reading(shop, experiment, 1)[["unit", "users"]].to_numpy().tolist() == [[unit, 20]] * 2


def test_only_the_planned_dates_count(shop):
    rows = shop.rows("""
        select metric_date, control, users, denominator from mart_experiment_daily
        where experiment = 'it''s dated' and metric = 'ctr'""")
    assert rows == [(date(2026, 12, 2), "old", 20, 20)] * 2


def test_a_search_counts_in_each_of_its_experiments(shop):
    assert list(reading(shop, "guarded", 1)["value"]) == pytest.approx([0.2, 0.6])
    assert list(reading(shop, "b", 1)["value"]) == pytest.approx([0.4, 0.4])
    assert reading(shop, "b", 1)["verdict"].to_dict() == {"control": "control", "new": "inconclusive"}


def test_a_slower_variant_breaches_its_guardrail(shop):
    latency = reading(shop, "guarded", 1, "mean_latency_ms").loc["new"]
    assert (latency["role"], latency["lift"], latency["verdict"]) == ("guardrail", pytest.approx(0.5), "worse")
    assert reading(shop, "guarded", 1)["verdict"]["new"] == "guardrail_breached"


def test_a_variant_that_gains_by_failing_on_hard_searches_is_not_called_better(shop):
    errors, ctr = reading(shop, "timeouts", 1, "error_rate"), reading(shop, "timeouts", 1).loc["new"]
    assert errors[["users", "numerator", "denominator"]].to_numpy().tolist() == [[300, 0, 300], [300, 120, 300]]
    assert (errors["role"]["new"], errors["verdict"]["new"]) == ("guardrail", "worse")
    assert (ctr["value"], ctr["control_value"], ctr["verdict"]) == (1, 0.6, "guardrail_breached")
    assert "error_rate" in ctr["note"]
    ndcg = reading(shop, "timeouts", 1, "ndcg_at_10").loc["new"]
    assert (ndcg["verdict"], ndcg["caveats"]) == ("better", "more_failures")
    listing = reported(shop, "timeouts")
    assert listing.badge.text == "Don't ship"
    assert "fails more often" in repr(listing)
    assert "Error rate" in repr(listing)
    assert "Error rate" not in repr(reported(shop, "unmeasured"))


def test_a_primary_metric_that_the_logs_lack_says_so_and_no_other_takes_its_place(shop):
    assert reading(shop, "unmeasured", 1)["verdict"]["new"] == "better"
    row = reading(shop, "unmeasured", 1, "mean_latency_ms").loc["new"]
    assert (row["role"], row["verdict"], pd.isna(row["numerator"])) == ("primary", "too_little_data", True)
    listing = reported(shop, "unmeasured")
    assert listing.badge.text == "No decision"
    assert "don't give the primary metric" in repr(listing)


def test_the_split_is_matched_in_any_letter_case(shop):
    assert reading(shop, "cased", 1)["srm_p_value"].to_dict() == {"Control": 1, "New": 1}


def test_a_mismatch_that_comes_of_leaving_out_users_in_both_arms_says_so(shop):
    row = reading(shop, "two_devices", 1).loc["new"]
    assert (row["users"], row["verdict"]) == (4, "sample_ratio_mismatch")
    assert "72 users seen in two variants" in row["note"]
    listing = repr(reported(shop, "two_devices"))
    assert "seen in two variants" in listing
    assert "Check assignment" not in listing + row["note"]


def test_custom_metrics_and_click_scores_are_measured_and_unlogged_ones_are_not(shop):
    assert list(reading(shop, "guarded", 1, "slow_rate")["value"]) == [0, 1]
    # A quarter of the searches have one click, in second place.
    assert list(reading(shop, "anonymous", 1, "mrr_at_10")["value"]) == pytest.approx([0.25 / 2] * 2)
    assert list(reading(shop, "anonymous", 1, "ndcg_at_10")["value"]) == pytest.approx([0.25 / np.log2(3)] * 2)
    assert reading(shop, "anonymous", 1, "mean_latency_ms").empty


@pytest.mark.parametrize("day", [2, 3])
def test_revenue_per_user_is_cumulative_and_adjusted_by_the_days_before(shop, spend, day):
    total = spend["day2"] + (day == 3) * spend["day3"]
    within = [column - column.groupby(spend["arm"]).transform("mean") for column in (spend["before"], total)]
    adjusted = total - np.polyfit(*within, 1)[0] * (spend["before"] - spend["before"].mean())
    control, new = (adjusted[spend["arm"] == arm] for arm in ARMS)
    rows = reading(shop, "spend", day, "revenue")
    assert list(rows["value"]) == pytest.approx(list(total.groupby(spend["arm"]).mean()))
    assert rows["lift"]["new"] == pytest.approx(new.mean() / control.mean() - 1)
    assert rows["p_value"]["new"] == pytest.approx(stats.ttest_ind(new, control, equal_var=False).pvalue)


def test_team_draft_credit_adds_up_by_day(shop):
    rows = shop.frame("from mart_interleaving_daily where experiment = 'draft' order by metric_date")
    counts = rows[["team", "control", "searches", "users", "wins", "losses", "ties"]].to_numpy().tolist()
    assert counts == [["bold", "control", 200, 150, 100, 25, 25], ["bold", "control", 400, 300, 200, 50, 50]]
    last = rows.iloc[-1]
    assert (last["preference"], last["first_share"], last["impression_share"]) == (0.5, 0.5, 0.5)
    expected = stats.ttest_1samp([1] * 200 + [-1] * 50 + [0] * 50, 0).pvalue
    assert (np.log(last["p_value"]), last["verdict"]) == (pytest.approx(np.log(expected)), "better")


def test_teams_belong_to_the_interleaving_test_and_not_to_an_ab_test_beside_it(shop):
    assert shop.rows("from mart_interleaving_daily where experiment = 'beside'") == []
    assert shop.rows("from mart_experiment_daily where experiment = 'draft'") == []
    assert list(reading(shop, "beside", 2)["users"]) == [200, 200]


def test_a_team_that_is_always_first_gets_no_verdict(shop):
    rows = shop.rows("select team, wins, first_share, verdict from mart_interleaving_daily where experiment = 'rigged'")
    assert rows == [("b", 400, 1, "unfair_teams")]


def test_one_keen_user_is_one_user(shop):
    rows = shop.rows("select users, wins, p_value, verdict from mart_interleaving_daily where experiment = '(unnamed)'")
    assert rows == [(1, 300, None, "too_little_data")]


def test_the_run_and_the_report_say_that_the_limit_was_reached_while_logs_go_on(tmp_path):
    shop, days = Shop(tmp_path), [date(2026, 12, 1) + timedelta(days=n) for n in (-89, -65, -40, -15, 0, 1)]
    rows = [
        search(f"{day}{arm}", f"{day}T06:00:00Z", arm, experiment="long", variant=arm) for day in days for arm in ARMS
    ]
    shop.deliver("searches", rows)
    assert "2026-12-01: Experiment 'long': The limit of 90 days was reached" in shop.run().summary()
    assert "The limit of 90 days was reached" in reported(shop, "long").caption


def test_a_misspelt_metric_is_refused_with_the_nearest(tmp_path):
    shop = Shop(tmp_path, experiments={"plans": {"x": {"guardrails": ["revenu"]}}})
    with pytest.raises(UsageError, match="Did you mean 'revenue'"):
        all_marts(shop.workspace.settings)


def test_every_ratio_in_the_registry_can_be_a_guardrail(tmp_path):
    ratios = [metric.name for metric in BUILT_IN if isinstance(metric, Ratio)]
    assert all_marts(Shop(tmp_path, experiments={"defaults": {"guardrails": ratios}}).workspace.settings)
