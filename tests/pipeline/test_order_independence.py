"""However the logs arrive and whichever runs read them, the result is that of one clean run."""

import json
import random
import shutil
from datetime import date, timedelta

import pytest

from serpmart.pipeline.tables import lake_tables
from serpmart.simulate import ABTest, Interleaving, PromotedSlots, Scenario, Simulation, Suggestions
from tests.oracle.random_logs import SETTINGS, TIMEZONE, random_logs
from tests.pipeline.forks import Fork, command
from tests.support import Shop
from tests.warehouses import assert_same_warehouse, read_warehouse

pytestmark = pytest.mark.slow

SCENARIO = Scenario(
    seed=6,
    first_day=date(2026, 3, 26),
    days=7,
    searches_per_day=150,
    timezone=TIMEZONE,
    effects=[
        ABTest(days=range(3, 7), users=(0, 0.7)),
        Interleaving(days=range(3, 7), users=(0.7, 1)),
        PromotedSlots(days=range(7)),
        Suggestions(days=range(7)),
    ],
)
TIME_COLUMNS = {"searches": "searched_at", "events": "occurred_at", "predictions": "predicted_at"}
LOGS = (*TIME_COLUMNS, "impressions")


def with_ties(logs, chance):
    """Add rows that only the last tie-break can order: the same key and time, or the same time and no id."""
    searches, events = (chance.sample(logs[name], 40) for name in ("searches", "events"))
    listed = [row for row in searches if row.get("item_ids")]
    return logs | {
        "searches": logs["searches"]
        + [row | {"item_ids": row["item_ids"][::-1], "total_hits": 99} for row in listed[::2]]
        + [row | {"query": "another"} for row in listed[1::2]],
        "events": logs["events"]
        + [row | {"user_id": "somebody else"} for row in events[::2]]
        + [row | {"event_id": None, "item_id": item} for row in events[1::2] for item in "AB"],
    }


@pytest.fixture(scope="module")
def simulated(tmp_path_factory):
    inbox = tmp_path_factory.mktemp("simulated")
    Simulation(SCENARIO).write(inbox, log_format="jsonl")
    return inbox


@pytest.fixture(scope="module")
def logs(simulated):
    """A shop's ordinary logs, which fill every mart, mixed with awkward ones."""
    awkward = with_ties(random_logs(seed=1, groups=12), random.Random(1))
    return {
        name: [
            json.loads(line) for file in sorted((simulated / name).iterdir()) for line in file.read_bytes().splitlines()
        ]
        + awkward.get(name, [])
        for name in LOGS
    }


@pytest.fixture(scope="module")
def new_shop(simulated, tmp_path_factory):
    def with_reference_data_alone():
        shop = Shop(tmp_path_factory.mktemp("shop"), **SETTINGS | SCENARIO.settings())
        for folder in simulated.iterdir():
            if folder.name not in LOGS:
                shutil.copytree(folder, shop.root / "inbox" / folder.name, dirs_exist_ok=True)
        return shop

    return with_reference_data_alone


@pytest.fixture(scope="module")
def clean(new_shop, logs):
    shop = new_shop()
    for name, rows in logs.items():
        shop.deliver(name, rows)
    report = shop.run()
    assert report.is_ok, report.summary()
    return shop


def test_every_fact_and_mart_is_compared_and_nearly_all_have_rows(clean):
    compared = read_warehouse(clean.root)
    assert set(compared) == {name for name, table in lake_tables(clean.workspace.settings).items() if table.is_public}
    assert len(empty := [name for name, (_, rows) in compared.items() if not rows]) <= 3, empty


def pieces(logs, chance):
    """Stretches of time, with stragglers and rows that are sent twice, in any order."""
    found = []
    for name, rows in logs.items():
        in_time = sorted(rows, key=lambda row: row.get(TIME_COLUMNS.get(name), ""))
        cuts = sorted(chance.sample(range(len(rows)), 4))
        parts = [[] for _ in range(len(cuts) + 1)]
        is_tidy = chance.random() < 0.5
        for place, row in enumerate(in_time):
            is_straggler = not is_tidy and chance.random() < 0.002
            (chance.choice(parts) if is_straggler else parts[sum(place >= cut for cut in cuts)]).append(row)
        parts.append(in_time[cuts[1] : cuts[2]][::3])
        found += [(name, chance.sample(part, len(part))) for part in parts if part]
    found += chance.sample(found, 2)
    return chance.sample(found, len(found))


@pytest.mark.parametrize("seed", [1])
def test_any_order_of_deliveries_and_runs_ends_as_one_clean_run(seed, logs, new_shop, clean):
    chance = random.Random(seed)
    shop = new_shop()
    deliveries = pieces(logs, chance)
    # The last runs have little to do, which is where a day that should have been restated is missed.
    run_after = {*chance.sample(range(4, len(deliveries) - 2), 2), len(deliveries) - 2}

    for number, (name, rows) in enumerate(deliveries):
        path = shop.deliver(name, rows)
        if number in run_after:
            resources = {"chunk_searches": chance.choice([700, 1200, 10_000])}
            shop.configure(**SETTINGS | SCENARIO.settings(), resources=resources)
            first = SCENARIO.date(chance.randrange(SCENARIO.days))
            is_backfill = number == min(run_after) or chance.random() < 0.25
            shop.run(*(first, first + timedelta(days=chance.randrange(3))) if is_backfill else ())
            path.unlink()
    report = shop.run()

    assert report.is_ok, report.summary()
    assert_same_warehouse(shop.root, clean.root)


def test_four_runs_at_once_end_as_one_clean_run(logs, new_shop, clean):
    shop = new_shop()
    for name, rows in pieces(logs, random.Random(4)):
        shop.deliver(name, rows)
    ranges = [(), (), ("--from", SCENARIO.date(0), "--to", SCENARIO.date(3)), ("--from", SCENARIO.date(3))]

    runs = [Fork(command, "run", "-w", shop.root, *days) for days in ranges]
    results = [run.wait().result for run in runs]

    assert [code for code, _ in results] == [0] * len(ranges), results
    assert_same_warehouse(shop.root, clean.root)
