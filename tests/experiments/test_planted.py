"""The simulated shop's experiments, against what was planted."""

from datetime import date

import pytest

from serpmart.simulate import write_demo
from tests.support import Shop


@pytest.mark.slow
def test_the_demos_verdicts_are_what_was_planted(tmp_path):
    shop = Shop(tmp_path / "demo")
    truth = write_demo(shop.root, date(2026, 12, 14)).frame("truth")
    assert shop.run().is_ok
    last = "metric_date = '2026-12-14'"
    (row,) = shop.frame(
        f"from mart_experiment_daily where {last} and role = 'primary' and lift is not null"
    ).itertuples()
    chance = truth.groupby("variant")["click_chance"].mean()
    assert (row.experiment, row.variant, row.verdict) == ("ltr_ab", "treatment", "better")
    assert row.ci_low < chance["treatment"] / chance["control"] - 1 < row.ci_high
    drafts = shop.rows(f"select experiment, team, verdict from mart_interleaving_daily where {last}")
    assert drafts == [("ltr_interleaving", "treatment", "better")]
    # Nothing was planted in latency or in what is found.
    untouched = "metric in ('mean_latency_ms', 'zero_hit_rate') and variant = 'treatment'"
    assert shop.rows(f"select distinct verdict from mart_experiment_daily where {last} and {untouched}") == [
        ("inconclusive",)
    ]
