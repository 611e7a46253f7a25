import json
import shutil
from datetime import UTC, datetime, timedelta
from math import log2

import numpy as np
import pytest

from serpmart.marts.mart import DailyMart
from serpmart.marts.order import in_build_order
from serpmart.service import search_daily
from serpmart.service.click_ranking import marts
from tests.offline.facts import DAY, context_with
from tests.support import WORKED_EXAMPLE, Shop

GRADES = {"click": 1, "action": 2, "conversion": 3}


def logged(shop, searches, **search_columns):
    """Each search is its events in time order, as (kind, item, position)."""
    where = {"search_date": DAY, "surface": "search"}
    events = [
        where
        | {"first_serp_id": search, "kind": kind, "item_id": item, "position": position, "is_counted": True}
        | {"shown_item_id": item}
        | {"occurred_at": datetime(2026, 12, 1, tzinfo=UTC) + timedelta(seconds=step // 2), "event_id": f"e{step}"}
        for search, steps in enumerate(searches)
        for step, (kind, item, position) in enumerate(steps)
    ]
    context = context_with(
        shop.workspace,
        fct_search=[
            where | {"first_serp_id": search, "clicks": 0, "impressions": 20, "clicked_impressions": 0} | search_columns
            for search in range(len(searches))
        ],
        fct_interaction=[event for event in reversed(events) if event["kind"] != "conversion"],
        fct_conversion=[event for event in events if event["kind"] == "conversion"],
    )
    daily = [mart for mart in search_daily.marts(context.settings) if isinstance(mart, DailyMart)]
    for mart in in_build_order(context, daily):
        context.engine.cache(mart.table.name, mart.build(context))
    return context


def mart(context):
    return context.engine.frame(marts(context.settings)[0].build(context)).set_index("k")


def by_definition(steps, k):
    def ndcg(kinds, discount):
        grades, places = {}, {}
        for kind, item, position in steps:
            if kind in kinds:
                grades[item] = max(grades.get(item, 0), GRADES[kind])
                places[item] = min(places.get(item, 99), position or 99)
        ideal = sum(grade / discount(n + 1) for n, grade in enumerate(sorted(grades.values(), reverse=True)[:k]))
        return sum(grades[item] / discount(places[item]) for item in grades if places[item] <= k) / (ideal or 1)

    top = [(item, position) for kind, item, position in steps if kind == "click" and position and position <= k]
    return {
        "mean_clicks": len(dict(top)),
        "precision": len(dict(top)) / k,
        "first_click_rank": top[0][1] if top else np.nan,
        "mrr": 1 / top[0][1] if top else 0,
        "ndcg": ndcg({"click"}, lambda place: log2(place + 1)),
        "ndcg_jk": ndcg({"click"}, lambda place: log2(place) if place > 1 else 1),
        "ndcg_graded": ndcg(GRADES, lambda place: log2(place + 1)),
    }


def test_random_searches_score_as_defined_in_the_mart_and_search_by_search(shop):
    random = np.random.default_rng(0)
    # Item 2 is shown on two pages, and item 30 is in no list.
    places = [("1", 1), ("2", 2), ("3", 3), ("5", 5), ("9", 9), ("2", 14), ("25", 25), ("30", None)]
    kinds = ["click"] * 4 + ["action", "conversion"]
    searches = [
        [(kinds[random.integers(6)], *places[random.integers(8)]) for _ in range(random.integers(6))]
        for _ in range(600)
    ]
    context = logged(shop, searches)
    daily = mart(context)
    for k in (1, 3, 5, 10, 20):
        expected = [by_definition(steps, k) for steps in searches]
        scored = context.engine.frame(f"select * from {context.ref('scored_searches')}")
        for name in expected[0]:
            mean = np.nanmean([scores[name] for scores in expected])
            assert daily.loc[k, name] == pytest.approx(mean), (name, k)
            scores = scored[f"{name}_at_{k}"]
            assert (scores[scores > 0] if name == "first_click_rank" else scores).mean() == pytest.approx(mean), (
                name,
                k,
            )


def test_two_items_logged_in_one_place_cannot_score_over_one(shop):
    top = mart(logged(shop, [[("click", "A", 1), ("click", "B", 1)]])).loc[1]
    assert (top["precision"], top["ndcg"]) == (1, 1)


@pytest.mark.parametrize(
    ("steps", "columns"), [([], {"clicks": None}), ([("click", "A", None)], {"clicks": 1, "impressions": None})]
)
def test_without_clicks_or_positions_in_the_logs_nothing_is_known(shop, steps, columns):
    daily = mart(logged(shop, [steps, []], **columns))
    assert (daily["searches"] == 2).all()
    assert daily.drop(columns=["metric_date", "surface", "searches"]).isna().all(axis=None)


def test_the_worked_example(tmp_path):
    shutil.copytree(WORKED_EXAMPLE, tmp_path / "shop")
    shop = Shop(tmp_path / "shop")
    shop.run()
    expected = json.loads((WORKED_EXAMPLE / "expected.json").read_text())["mart_click_ranking_daily"]
    found = shop.rows(f"select {', '.join(expected[0])} from mart_click_ranking_daily order by all")
    assert len(found) == len(expected)
    for row, wanted in zip(found, expected, strict=True):
        assert [str(row[0]), *row[1:]] == pytest.approx(list(wanted.values()), abs=1e-6)
