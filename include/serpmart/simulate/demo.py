"""The shop that `serpmart demo` shows."""

from datetime import date, timedelta
from pathlib import Path

import yaml

from serpmart.simulate.scenario import ABTest, BlockedItemLeak, Interleaving, RankerRegression, Scenario
from serpmart.simulate.simulation import Simulation
from serpmart.workspace import SETTINGS_FILE, Workspace

_DAYS = 14


def demo_scenario(last_day: date) -> Scenario:
    """Two experiments that ltr wins, and a bad last day: a blocked item is shown, and fashion is ranked backwards."""
    return Scenario(
        seed=1,
        first_day=last_day - timedelta(days=_DAYS - 1),
        days=_DAYS,
        searches_per_day=4000,
        timezone="Asia/Tokyo",
        effects=(
            ABTest(days=range(3, _DAYS), users=(0, 0.8)),
            Interleaving(days=range(3, _DAYS), users=(0.8, 1)),
            BlockedItemLeak(days=[_DAYS - 1]),
            RankerRegression(days=[_DAYS - 1], category="fashion"),
        ),
    )


def write_demo(workspace_root: Path, last_day: date) -> Simulation:
    """Make a workspace with the demo's settings and logs. Settings that are already there are replaced."""
    scenario = demo_scenario(last_day)
    root = Workspace.create(workspace_root).root
    (root / SETTINGS_FILE).write_text(yaml.safe_dump(scenario.settings(), sort_keys=False), encoding="utf-8")
    simulation = Simulation(scenario)
    simulation.write(root / "inbox", log_format="jsonl")
    return simulation
