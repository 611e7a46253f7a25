from datetime import date

import pytest

from serpmart.ingest.removal.forgetting import forget
from tests.pipeline.privacy.scanning import files_holding
from tests.support import at, event, search


@pytest.mark.slow
def test_a_user_leaves_the_saved_totals_even_while_their_day_is_blocked(shop):
    def searches(day, *users):
        arms = zip(users, ("control", "new"), strict=True)
        return [search(f"{arm}{day}", at("10:00", day=day), user, experiment="ab", variant=arm) for user, arm in arms]

    shop.deliver("searches", [*searches(1, "forgotten-one", "u2"), *searches(12, "u1", "u2")])
    shop.deliver("events", [event("click", at("10:01"), user="u2", search_id="new1")])
    shop.run()
    shop.deliver("searches", searches(13, "u1", "u2"))
    shop.run()
    assert any("state_experiment_total" in name for name in files_holding(shop.root, ["forgotten-one"]))
    shop.deliver("events", [event("click", at("13:00", seconds=n), search_id=f"lost{n}") for n in range(300)])
    forget(shop.workspace, ["forgotten-one"])

    assert list(shop.run().blocked) == [date(2026, 12, 1)]
    assert files_holding(shop.root, ["forgotten-one"]) == []
