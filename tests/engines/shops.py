"""Workspaces to build on both engines."""

import shutil
from datetime import date

import yaml

from serpmart.simulate import (
    ABTest,
    BlockedItemLeak,
    Interleaving,
    PromotedSlots,
    Scenario,
    Scraper,
    Simulation,
    Suggestions,
)
from tests.support import Shop

# On so few rows, Java's optimising compiler would take half of the CPU.
QUICK_JAVA = "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC -XX:ReservedCodeCacheSize=256m"

# It follows the worked example's days, in the same zone.
WEEK = Scenario(
    seed=8,
    first_day=date(2026, 12, 3),
    days=7,
    searches_per_day=600,
    timezone="Asia/Tokyo",
    effects=(
        BlockedItemLeak(days=[3]),
        Scraper(days=[2]),
        PromotedSlots(days=[0, 1]),
        Suggestions(days=[1]),
        ABTest(days=range(2, 7), users=(0, 0.75)),
        Interleaving(days=range(2, 7), users=(0.75, 1)),
    ),
)

_SETTINGS = {
    "definitions": {"fold_kana": True, "placeholder_ids": ["guest", "it's\\"]},
    "metrics": {"deep_rate": {"numerator": "pagings > 0"}},
    "merchandising": {"attributes": ["category", "seller"], "targets": {"cook's": {"categories": ["kitchen"]}}},
    "experiments": {"policies": {"uniform": "1 / 2000"}},
}

# One that few rows fail, one that too many fail to be listed, an aggregate and a query.
OWN_CHECKS = {
    "few_rows": ("expect_column_values_to_be_between", {"column": "page", "max_value": 2}),
    "many_rows": ("expect_column_values_to_match_regex", {"column": "surface", "regex": "^search$"}),
    "mean": ("expect_column_mean_to_be_between", {"column": "page", "max_value": 1}),
    "query": (
        "unexpected_rows_expectation",
        {"unexpected_rows_query": """select * from {batch} where "page" = 3 and surface <> '\\'"""},
    ),
}


def worked_example(root, example, **settings):
    shop = Shop(root, **yaml.safe_load((example / "serpmart.yml").read_text()) | settings)
    for file in (example / "inbox").glob("*/*"):
        shutil.copyfile(file, shop.root / file.relative_to(example))
    return shop


def example_and_week(root, example, **settings):
    """With a catalogue, a blocklist, judgments, experiments, and metrics and checks of its own."""
    shop = worked_example(root, example, **WEEK.settings(), **_SETTINGS, **settings)
    Simulation(WEEK).write(shop.root / "inbox")
    checks = [
        {"name": name, "type": kind, "kwargs": kwargs, "severity": "warn"}
        for name, (kind, kwargs) in OWN_CHECKS.items()
    ]
    shop.workspace.suites.mkdir(exist_ok=True)
    (shop.workspace.suites / "fct_serp.yml").write_text(yaml.safe_dump({"expectations": checks}))
    return shop
