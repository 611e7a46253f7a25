"""A scenario's logs, night by night: in memory, or as an inbox."""

from collections.abc import Iterable
from functools import lru_cache
from pathlib import Path
from typing import Literal

import duckdb
import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from serpmart.simulate import catalogue, offline
from serpmart.simulate.event_log import event_log
from serpmart.simulate.scenario import Scenario
from serpmart.simulate.search_log import impression_log, search_log, truth
from serpmart.simulate.serving import serve
from serpmart.simulate.suggestions import suggestion_logs
from serpmart.simulate.traffic import searches_of
from serpmart.simulate.world import World

_LATE_SHARE = {"events": 0.01}
_REPEATED_SHARE = {"searches": 0.003, "events": 0.005}
_RUN_INTERVAL_DAYS = 7


class Simulation:
    def __init__(self, scenario: Scenario) -> None:
        self.scenario = scenario
        self._world = World(scenario)
        self._visits = lru_cache(maxsize=2)(self._log_visits)

    @property
    def leaked_item(self) -> str:
        return self._world.items["item_id"][self._world.leaked]

    def relevance(self) -> pd.DataFrame:
        world = self._world
        return offline.pairs(world, world.is_match, relevance=world.relevance, grade=world.grades).to_pandas()

    def delivery(self, day: int) -> dict[str, pa.Table]:
        """The rows that arrive at the end of a day: its own, and a few late or repeated ones of the day before."""
        left_over = {name: rest for name, (_, rest) in self._visits(day - 1).items()} if day else {}
        tables = {name: tonight for name, (tonight, _) in self._visits(day).items()}
        tables |= {name: pa.concat_tables([rest, tables[name]]) for name, rest in left_over.items()}
        return tables | {
            "impressions": tables["impressions"].drop_columns("searched_at"),
            "items": catalogue.item_changes(self._world, day),
            "predictions": offline.predictions(self._world, day),
        }

    def frame(self, name: str) -> pd.DataFrame:
        """Every delivered row of an input, repeats included, or of the truth."""
        undated = self._undated()
        if name in undated:
            return undated[name].to_pandas()
        return pa.concat_tables(self.delivery(day)[name] for day in range(self.scenario.days)).to_pandas()

    def write(
        self, inbox: Path, days: Iterable[int] | None = None, log_format: Literal["parquet", "jsonl"] = "parquet"
    ) -> None:
        """Runs are delivered on the scenario's last day and weekly before it."""
        with duckdb.connect() as db:
            for name, table in self._undated().items():
                _write(db, table, inbox / name / f"{name}.csv")
            for day in range(self.scenario.days) if days is None else days:
                date = self.scenario.date(day)
                for name, table in self.delivery(day).items():
                    if name != "truth":
                        _write(db, table, inbox / name / f"{name}-{date}.{log_format}")
                if (self.scenario.days - 1 - day) % _RUN_INTERVAL_DAYS == 0:
                    for system in ("bm25", "ltr"):
                        run = offline.run(self._world, day, is_ltr=system == "ltr")
                        _write(db, run, inbox / "runs" / str(date) / f"{system}_offline.csv")

    def _undated(self) -> dict[str, pa.Table]:
        return {"blocklist": catalogue.blocklist(self._world), "judgments": offline.judgments(self._world)}

    def _log_visits(self, day: int) -> dict[str, tuple[pa.Table, pa.Table]]:
        """The rows of the visits that begin on a day, split into those delivered that night and the next."""
        served = serve(self._world, searches_of(self._world, day), day)
        logs = {"searches": search_log, "impressions": impression_log, "events": event_log, "truth": truth}
        tables = {name: log(self._world, served, day) for name, log in logs.items()}
        for name, rows in suggestion_logs(self._world, served, day).items():
            tables[name] = pa.concat_tables([tables[name], rows], promote_options="default")
        return {name: self._split(name, table, day) for name, table in tables.items()}

    def _split(self, name: str, table: pa.Table, day: int) -> tuple[pa.Table, pa.Table]:
        random = self.scenario.random(f"delivery of {name}", day)
        millis = table["occurred_at" if name == "events" else "searched_at"].cast(pa.int64()).to_numpy()
        repeated = np.flatnonzero(random.random(len(table)) < _REPEATED_SHARE.get(name, 0))
        is_late = random.random(len(table)) < _LATE_SHARE.get(name, 0)

        rows = np.concatenate([np.arange(len(table)), repeated])
        waits = np.concatenate([is_late, random.random(len(repeated)) < 0.5])
        waits |= millis[rows] * 1000 >= self.scenario.start(day + 1)
        tonight, later = (part[np.argsort(millis[part], kind="stable")] for part in (rows[~waits], rows[waits]))
        return table.take(tonight), table.take(later)


def _write(db: duckdb.DuckDBPyConnection, table: pa.Table, path: Path) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    if path.suffix != ".parquet":
        table = pa.table({name: _as_text_if_time(table[name]) for name in table.column_names})
    db.register("rows", table)
    file_format = {".parquet": "parquet", ".jsonl": "json", ".csv": "csv"}[path.suffix]
    db.execute(f"copy rows to ? (format {file_format})", [str(path)])


def _as_text_if_time(column: pa.ChunkedArray) -> pa.ChunkedArray:
    return pc.strftime(column, "%Y-%m-%dT%H:%M:%SZ") if pa.types.is_timestamp(column.type) else column
