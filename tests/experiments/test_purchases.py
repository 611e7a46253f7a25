"""An experiment's revenue, orders and conversions are all of its users', from their first exposure on."""

from datetime import date

import numpy as np
import pytest
from scipy import stats

from tests.support import Shop, at, cli, event, search

ARMS = ("control", "new")
# What 200 users spent, with no search to credit, before and during the experiment `spend`.
BEFORE = np.random.default_rng(0).gamma(2, 50, 200).round(2)
DURING = (BEFORE + np.random.default_rng(1).gamma(2, 10, 200)).round(2)


def tagged(experiment, variant, user, clock="10:00", day=2, **more):
    name = f"{experiment}-{variant}-{day}-{clock}-{user}"
    return search(name, at(clock, day), user, experiment=experiment, variant=variant, **more)


def purchase(user, clock, day, revenue, item="Z", **more):
    return event("purchase", at(clock, day), item, user, revenue=revenue, **more)


def build(root):
    searches = [search(f"plain{day}", at("08:00", day), "passer") for day in (1, 2, 3, 4)]
    for name in ("slot", "instant", "away", "planned", "strangers", "failed", "ended"):
        searches += [tagged(name, "new", f"{name}-other", day=day) for day in ((2, 4) if name == "away" else (2,))]
    searches += [
        tagged("slot", "control", "s"),
        search("rec", at("10:05", 2), "s", None, "XY", surface="related"),
        search("eve", at("23:00", 1), "i", items="E"),
        tagged("instant", "control", "i"),
        tagged("instant", "control", "i", "12:00"),
        tagged("away", "control", "a"),
        tagged("planned", "control", "p"),
        tagged("ended", "control", "later"),
        anonymous := tagged("strangers", "control", None),
        by_device := tagged("strangers", "control", None, "10:30", client_id="phone"),
        tagged("failed", "control", "f", is_failed=True),
    ]
    events = [
        event("click", at("10:06", 2), "X", "s", search_id="rec"),
        purchase("s", "10:10", 2, 5000, "X"),
        purchase("slot-other", "10:10", 2, 300, "A", search_id="slot-new-2-10:00-slot-other"),
        event("purchase", at("10:00", 2, -1), "Z", "i", revenue=1),
        purchase("i", "10:00", 2, 20),
        purchase("i", "11:00", 2, 300, "E", search_id="eve"),
        purchase("a", "09:00", 3, 70, "Y", order_id="o1"),
        purchase("a", "09:00", 3, 30, "Z", order_id="o1"),
        purchase("a", "09:00", 4, 5, "W", order_id="o1"),
        purchase("p", "09:00", 3, 40),
        purchase("p", "09:00", 4, 500),
        purchase(None, "10:10", 2, 7, "A", search_id=anonymous["search_id"]),
        purchase("member", "10:40", 2, 60, "A", search_id=by_device["search_id"]),
        purchase("f", "10:10", 2, 9),
        purchase("later", "09:00", 3, 5000),
        purchase("passer", "10:10", 2, 100_000),
    ]
    for n, (before, during) in enumerate(zip(BEFORE, DURING, strict=True)):
        searches.append(tagged("spend", ARMS[n % 2], f"r{n}"))
        events += [purchase(f"r{n}", "15:00", 1, before), purchase(f"r{n}", "15:00", 2, during)]
    shop = Shop(root, experiments={"plans": {"planned": {"end": date(2026, 12, 3)}}})
    shop.deliver("searches", searches)
    shop.deliver("events", events)
    return shop


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    shop = build(tmp_path_factory.mktemp("purchases"))
    report = shop.run()
    assert report.is_ok, report.summary()
    return shop


def totals(shop, experiment, metric, variant="control"):
    """By day of the month."""
    return dict(
        shop.rows(f"""
            select day(metric_date), numerator from mart_experiment_daily
            where (experiment, metric, variant) = ('{experiment}', '{metric}', '{variant}')""")
    )


@pytest.mark.parametrize(
    ("metric", "control", "new"), [("revenue", 5000, 300), ("orders", 1, 1), ("conversions", 1, 1)]
)
def test_a_purchase_from_an_untagged_slot_counts_but_is_not_credited(shop, metric, control, new):
    assert [totals(shop, "slot", metric, arm)[2] for arm in ARMS] == [control, new]
    assert [totals(shop, "slot", f"credited_{metric}", arm)[2] for arm in ARMS] == [0, new]


def test_purchases_count_from_the_instant_of_the_first_exposure_whatever_they_are_credited_to(shop):
    assert totals(shop, "instant", "revenue") == dict.fromkeys((2, 3, 4), 20 + 300)
    assert totals(shop, "instant", "revenue", "new") == {2: 0, 3: 0, 4: 0}


def test_days_without_a_search_count_and_an_order_counts_once(shop):
    found = [totals(shop, "away", metric) for metric in ("revenue", "orders", "conversions")]
    assert found == [{2: 0, 3: 100, 4: 105}, {2: 0, 3: 1, 4: 1}, {2: 0, 3: 2, 4: 3}]
    assert shop.rows("select distinct users, excluded_users from mart_experiment_daily where experiment = 'away'") == [
        (1, 0)
    ]


def test_purchases_after_the_last_tagged_search_count_without_a_plan(shop):
    assert totals(shop, "ended", "revenue") == {2: 0, 3: 5000, 4: 5000}


def test_a_planned_run_counts_purchases_until_its_end(shop):
    assert totals(shop, "planned", "revenue") == {2: 0, 3: 40}


def test_a_buyer_who_is_not_in_the_experiment_counts_for_the_search_that_is(shop):
    assert totals(shop, "strangers", "revenue")[2] == 7 + 60


def test_a_failed_request_is_an_exposure(shop):
    assert totals(shop, "failed", "revenue")[2] == 9


def test_cuped_adjusts_by_all_that_the_user_bought_before(shop):
    arm = np.arange(200) % 2
    slope = np.linalg.lstsq(np.c_[BEFORE, arm, 1 - arm], DURING)[0][0]
    adjusted = DURING - slope * (BEFORE - BEFORE.mean())
    control, new = adjusted[::2], adjusted[1::2]
    (found,) = shop.rows("""
        select difference, p_value from mart_experiment_daily
        where (experiment, metric, variant) = ('spend', 'revenue', 'new') and day(metric_date) = 2""")
    assert found == pytest.approx((new.mean() - control.mean(), stats.ttest_ind(new, control, equal_var=False).pvalue))


def test_a_forgotten_users_purchases_leave_the_experiment(tmp_path):
    shop = build(tmp_path)
    shop.run()
    done = cli("forget", "a", "r0", "-w", shop.root)
    assert done.returncode == 0, done.stdout + done.stderr
    assert totals(shop, "spend", "revenue")[2] == pytest.approx(DURING[2::2].sum())
    assert not any(totals(shop, "away", "revenue").values())
