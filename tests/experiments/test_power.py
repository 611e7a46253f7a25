"""`serpmart power` on a workspace. `test_error_rates.py` checks its days against simulated tests."""

import re

import numpy as np
import pytest
from typer.testing import CliRunner

from serpmart.base.errors import UsageError
from serpmart.cli import app
from serpmart.config.experiments import Plan
from serpmart.pipeline.history import read_history
from tests.support import Shop, at, event, search

USERS, DAYS = 240, 14
_RANDOM = np.random.default_rng(0)
# Every user searches once a day, and has their own readiness to click.
CLICKS = _RANDOM.random((DAYS, USERS)) < _RANDOM.beta(2, 2, USERS)


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    searches, events = [], []
    for (day, user), is_clicked in np.ndenumerate(CLICKS):
        name, surface = f"s{day}-{user}", "search" if user < 200 else "home"
        searches.append(search(name, at("10:00", day + 1, 7 * user), f"u{user}", surface=surface))
        later = {"user": f"u{user}", "search_id": name}
        events += [event("click", at("10:00", day + 1, 7 * user + 3), **later)] * int(is_clicked)
        events += [event("purchase", at("10:05", day + 1, 7 * user), revenue=10, **later)] * int(is_clicked)
    shop = Shop(tmp_path_factory.mktemp("power"), experiments={"plans": {"slow": {"split": {"control": 9, "new": 1}}}})
    shop.deliver("searches", searches)
    shop.deliver("events", events)
    assert shop.run().is_ok
    return shop


@pytest.mark.parametrize(("metric", "value"), [("ctr", 1), ("revenue", 70), ("mrr_at_10", 1)])
def test_the_variance_is_that_of_users_after_regression_on_their_past(shop, metric, value):
    history = read_history(shop.workspace, Plan(primary_metric=metric), "search")
    past, now = CLICKS[:7, :200].mean(axis=0), CLICKS[7:, :200].mean(axis=0)
    residuals = now - np.polyfit(past, now, 1)[0] * past
    assert (history.past_days, history.metric.users[6]) == (7, 200)
    assert history.value == pytest.approx(value * now.mean())
    assert history.metric.variance[6] == pytest.approx(residuals.var(ddof=1) / 200 / now.mean() ** 2)
    clicked = CLICKS[7:, :200].sum(axis=0)
    expected = (clicked.sum() + 0.1**2 * (clicked * (clicked - 1)).sum()) / clicked.sum() ** 2
    assert history.preference.variance[6] == pytest.approx(expected)


def power(shop, *options):
    return CliRunner().invoke(app, ["power", "-w", str(shop.root), *options])


def test_the_command_prints_days_for_each_effect_and_says_where_no_length_would_do(shop):
    output = power(shop, "--lift", "50%", "--lift", "0.001", "--preference", "30%").output
    assert re.search(r"50% +\d+ +240", output)
    assert re.search(r"0\.1% +over 365", output)
    assert re.search(r"Preference.*\n +30% +\d+", output)
    # A tenth of 240 users is never enough for a verdict.
    assert re.search(r"50% +over 365", power(shop, "--lift", "50%", "--experiment", "slow").output)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--metric", "revenu"], "Did you mean 'revenue'"),
        (["--metric", "mean_latency_ms"], "not logged"),
        (["--surface", "hom"], "Did you mean 'home'"),
        (["--experiment", "slw"], "Did you mean 'slow'"),
    ],
)
def test_what_the_workspace_does_not_have_is_named(shop, options, message):
    with pytest.raises(UsageError, match=message):
        raise power(shop, *options).exception


@pytest.mark.parametrize("lift", ["5", "-1%", "nan", "big"])
def test_a_lift_that_is_not_a_share_is_refused(shop, lift):
    assert power(shop, "--lift", lift).exit_code == 2
