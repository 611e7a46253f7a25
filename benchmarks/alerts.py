"""How often planted incidents are caught and explained, and how often a quiet day has an alert.

python benchmarks/alerts.py [--first-seed 1] [--seeds 10] [--keep DIR]

Each seed is one shop, built by the real pipeline: a week of history, 20 quiet days, then one incident of each kind on
every other day. With --keep, shops that are already built are only judged again.
"""

import argparse
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date, timedelta
from pathlib import Path

import pandas as pd
import yaml

from serpmart import pipeline, warehouse
from serpmart.alerts.mart.building import ALERT_DAILY, alert_daily
from serpmart.alerts.reading import explain_alert, read_alerts
from serpmart.engines import open_engine
from serpmart.explain import Explanation, explain
from serpmart.marts.mart import SpanContext
from serpmart.pipeline.measure import PublishedTables, write_rows
from serpmart.pipeline.tables import lake_tables
from serpmart.publish import Lake
from serpmart.simulate import (
    CATEGORIES,
    DEVICES,
    LostTracking,
    MixShift,
    RankerRegression,
    Scenario,
    Simulation,
    SlowBackend,
    ZeroHitBurst,
)
from serpmart.simulate.scenario import Effect
from serpmart.workspace import SETTINGS_FILE, Workspace

HISTORY_DAYS = 7


@dataclass(frozen=True)
class Trial:
    seed: int
    quiet_days: int = 20
    searches_per_day: int = 4000

    @property
    def scenario(self) -> Scenario:
        """The seed also picks the first weekday, the incidents' order, and the category or device that each strikes."""
        first = HISTORY_DAYS + self.quiet_days + 1
        days = [[first + 2 * ((n + self.seed) % 5)] for n in range(5)]
        # Gifts are seldom clicked at the best of times, which is what the mix shift needs.
        ordinary = [category for category in CATEGORIES if category != "gifts"]
        effects = (
            RankerRegression(days[0], ordinary[self.seed % len(ordinary)]),
            ZeroHitBurst(days[1], ordinary[(self.seed + 3) % len(ordinary)]),
            MixShift(days[2], "gifts"),
            SlowBackend(days[3]),
            LostTracking(days[4], DEVICES[self.seed % len(DEVICES)]),
        )
        first_day = date(2026, 10, 1) + timedelta(days=self.seed % 7)
        return Scenario(self.seed, first_day, first + 9, self.searches_per_day, effects=effects)

    def build(self, root: Path) -> Workspace:
        Workspace.create(root)
        (root / SETTINGS_FILE).write_text(yaml.safe_dump(self.scenario.settings()), encoding="utf-8")
        Simulation(self.scenario).write(root / "inbox")
        report = pipeline.run(Workspace.open(root))
        assert report.is_ok, report.summary()
        return Workspace.open(root)

    def quiet_results(self, workspace: Workspace) -> Iterator[dict]:
        with warehouse.connect(workspace) as db:
            for day in map(self.scenario.date, range(HISTORY_DAYS, HISTORY_DAYS + self.quiet_days)):
                alerts = [f"{alert.surface} {alert.subject} {alert.metric}" for alert in read_alerts(db, day)]
                yield {"seed": self.seed, "day": day, "alerts": "; ".join(alerts)}

    def incident_results(self, workspace: Workspace) -> Iterator[dict]:
        """The cause is the first that a reader meets: that of the day's gravest alert that has an explanation."""
        with warehouse.connect(workspace) as db:
            for effect in self.scenario.effects:
                day = self.scenario.date(effect.days[0])
                alerts = read_alerts(db, day)
                first = next(filter(None, (explain_alert(db, workspace.settings, alert) for alert in alerts)), None)
                yield {
                    "incident": type(effect).__name__,
                    "seed": self.seed,
                    "alert_fired": bool(alerts),
                    "true_cause_first": names_first(first, effect),
                    "and_by_explain_ctr": names_first(explain(db, workspace.settings, "ctr", day), effect),
                }


def names_first(explanation: Explanation | None, effect: Effect) -> bool:
    """Both what went wrong and where have to be right."""
    if not (explanation and explanation.causes):
        return False
    kinds = {RankerRegression: "rate", ZeroHitBurst: "zero_hits", MixShift: "mix", SlowBackend: "latency"}
    place = getattr(effect, "category", None) or getattr(effect, "device", None)
    cause = explanation.causes[0]
    is_there = cause.group == place and (place is not None or cause.dimension is None)
    return is_there and cause.kind == kinds.get(type(effect), "tracking")


def judge_again(workspace: Workspace) -> None:
    with warehouse.connect(workspace) as db:
        days = [day for (day,) in db.sql("select metric_date from mart_day_status order by 1").fetchall()]
    tables = lake_tables(workspace.settings)
    with (
        tempfile.TemporaryDirectory() as scratch,
        Lake(workspace).publishing(tables) as publish,
        open_engine(workspace.settings, Path(scratch)) as engine,
    ):
        published = PublishedTables(engine, tables, publish.files, days, None)
        rows = alert_daily(SpanContext(engine, workspace, days, published)).rows
        write_rows(engine, ALERT_DAILY, rows, Path(scratch) / "rows", days)
        publish.replace(ALERT_DAILY, None, list((Path(scratch) / "rows").iterdir()))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--first-seed", type=int, default=1)
    parser.add_argument("--seeds", type=int, default=10)
    parser.add_argument("--keep", type=Path)
    options = parser.parse_args()
    quiet_rows, incident_rows = [], []
    with tempfile.TemporaryDirectory() as scratch:
        for seed in range(options.first_seed, options.first_seed + options.seeds):
            trial, root = Trial(seed), (options.keep or Path(scratch)) / f"seed-{seed}"
            if (root / "warehouse.duckdb").exists():
                judge_again(workspace := Workspace.open(root))
            else:
                workspace = trial.build(root)
            quiet_rows += trial.quiet_results(workspace)
            incident_rows += trial.incident_results(workspace)
    quiet, incidents = pd.DataFrame(quiet_rows), pd.DataFrame(incident_rows).set_index(["incident", "seed"])
    print(f"Of {options.seeds} seeds:\n{incidents.groupby('incident').sum().to_string()}")
    if len(misses := incidents[~incidents.all(axis=1)]):
        print(f"\nMisses:\n{misses.to_string()}")
    noisy = quiet[quiet["alerts"] != ""]
    print(f"\n{len(noisy)} of {len(quiet)} quiet days have an alert.")
    if len(noisy):
        print(noisy.to_string(index=False))


if __name__ == "__main__":
    main()
