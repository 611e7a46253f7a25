"""Building a chunk's facts stage by stage. A day of a stage is built only if no stored result has the same inputs."""

from collections import defaultdict
from collections.abc import Callable, Collection, Mapping, Sequence
from concurrent.futures import Future
from datetime import date
from functools import partial
from pathlib import Path

from serpmart.base.days import MINUTE
from serpmart.base.digests import digest_of
from serpmart.engines import Engine
from serpmart.engines.lanes import Lanes, first_finished
from serpmart.engines.sql import identifier
from serpmart.facts.compiled import Model, compiled_models
from serpmart.facts.results import Result, Results
from serpmart.facts.sources import Sources
from serpmart.facts.stages import Calendar, Read, Stage, stages
from serpmart.facts.variables import dbt_parameters, dbt_variables, definitions_digest
from serpmart.storage.chunk import Chunk
from serpmart.storage.fact_tables import stored_models
from serpmart.workspace import Workspace

# Every zone's midnight falls on a quarter of an hour.
_QUARTER = 15 * MINUTE


class Builder:
    def __init__(self, workspace: Workspace, chunk: Chunk, lanes: Lanes, sources: Sources) -> None:
        self._settings, self._chunk, self._lanes, self._sources = workspace.settings, chunk, lanes, sources
        self._calendar = Calendar.of(workspace.settings)
        self._stored = Results(workspace)
        self._tables = chunk.folder / "stages"
        self._definitions = definitions_digest(workspace.settings)
        self._results: dict[str, dict[date, Result]] = {model: {} for model in stored_models()}  # by model and day

    def build(self, days_with_logs: Collection[date], progress: Callable[[float], None]) -> None:
        """Start each stage as soon as those that it reads are done."""
        needed = self._calendar.needed_days(self._chunk.days, days_with_logs)
        started: dict[str, list[Future[None]]] = {}
        done: set[str] = set()
        while len(done) < len(stages()):
            progress(len(done) / len(stages()))
            for stage in stages():
                if stage.name not in started and stage.earlier_stages() <= done:
                    missing = self._fetch_stored(stage, needed[stage.name])
                    batches = ({day: missing[day] for day in days} for days in self._lanes.batches(list(missing)))
                    started[stage.name] = [self._start(stage, batch) for batch in batches]
            done |= first_finished({name: work for name, work in started.items() if name not in done})

    def digest(self, model: str, day: date) -> str:
        """Changes whenever the model's rows of the day do."""
        result = self._results[model].get(day)
        return result.digests.get(model, result.built_from) if result else ""

    def placed_pages_digest(self, day: date) -> str:
        """Changes whenever the pages of the day's searches, or the items that they showed, do."""
        return digest_of((self._definitions, self._read_digest(Read("int_placed_pages", by="search_us"), day)))

    def files(self, model: str, days: Sequence[date]) -> list[Path]:
        day_column = stored_models()[model].table.day_column
        return [
            file for day in days for file in sorted((self._tables / model / f"{day_column}={day}").glob("*.parquet"))
        ]

    def _fetch_stored(self, stage: Stage, days: Sequence[date]) -> dict[date, str]:
        """Use the days' stored results. Returns the days that must be built, each with a digest of its inputs."""
        missing = {}
        for day in days:
            if not self._has_input(stage, day):
                self._stored.delete(stage.name, day)
                continue
            built_from = self._inputs_digest(stage, day)
            if result := self._stored.fetch(stage.name, day, built_from, self._tables):
                self._remember(stage, day, result)
            else:
                missing[day] = built_from
        return missing

    def _has_input(self, stage: Stage, day: date) -> bool:
        return all(self._read_digest(read, day) for read in stage.reads if read.input == stage.only_with)

    def _inputs_digest(self, stage: Stage, day: date) -> str:
        reads = [self._read_digest(read, day) for read in stage.reads if not read.lookup]
        return digest_of((self._definitions, stage.name, day, reads))

    def _read_digest(self, read: Read, day: date) -> Sequence[object]:
        """What identifies the rows within a day's reach. Empty if there are none."""
        start, end = self._calendar.span(read, day)
        if read.input not in stored_models():
            return self._sources.digest(read.input, start, end)
        results = [
            found for other in self._calendar.days_read(read, day) if (found := self._results[read.input].get(other))
        ]
        if not read.by:
            return [digest for result in results if (digest := result.digests[read.input])]
        by_quarter = (result.quarters[read.input][read.by].items() for result in results)
        return [part for parts in by_quarter for part in sorted(parts) if start - _QUARTER < part[0] * _QUARTER < end]

    def _start(self, stage: Stage, built_from: Mapping[date, str]) -> Future[None]:
        """Compile here, as dbt can't run in two threads, and leave the rest to a lane."""
        days = list(built_from)
        spans = self._calendar.spans(Read(stage.name), days)
        variables = dbt_variables(self._settings, spans)
        parameters = dbt_parameters(days, spans, self._sources.kinds_known_from)
        models = compiled_models(stage.stores, self._settings.engine, variables, parameters, self._chunk.folder / "dbt")
        return self._lanes.submit(partial(self._run, stage, models, built_from), days)

    def _run(self, stage: Stage, models: Sequence[Model], built_from: Mapping[date, str], engine: Engine) -> None:
        days = list(built_from)
        engine.prepare_for_models()
        self._attach_inputs(engine, stage, days)
        results = {day: Result(built_from=digest) for day, digest in built_from.items()}
        is_read_later = any(stage.name in other.earlier_stages() for other in stages())
        for model in models:
            if model.name in stage.stores:
                table = stored_models()[model.name].table
                engine.write(table, model.sql, self._tables / model.name, days)
                engine.attach(table, self.files(model.name, days))
                if is_read_later:
                    _add_digests(engine, model.name, results)
            else:
                (engine.cache if model.is_table else engine.view)(model.name, model.sql)
        for day, result in results.items():
            files = [file for model in stage.stores for file in self.files(model, [day])]
            self._stored.keep(stage.name, day, result, self._tables, files)
            self._remember(stage, day, result)

    def _remember(self, stage: Stage, day: date, result: Result) -> None:
        for model in stage.stores:
            self._results[model][day] = result

    def _attach_inputs(self, engine: Engine, stage: Stage, days: list[date]) -> None:
        for name in dict.fromkeys(read.input for read in stage.reads):
            reads = [read for read in stage.reads if read.input == name]
            if name not in stored_models():
                self._sources.attach(engine, name, self._calendar.spans(reads[0], days), is_lookup=reads[0].lookup)
                continue
            read_days = sorted(
                {other for read in reads for day in days for other in self._calendar.days_read(read, day)}
            )
            engine.attach(stored_models()[name].table, self.files(name, read_days), f"{name}_files")
            engine.view(name, f"select * from {name}_files where {self._in_reach(reads, days)}")

    def _in_reach(self, reads: Sequence[Read], days: list[date]) -> str:
        """The condition for the rows that any of these reads of one stored model reaches."""
        in_reach = " or ".join(
            f"{read.by} between {start} and {end - 1}" if read.by else "true"
            for read in reads
            for start, end in self._calendar.spans(read, days)
        )
        if "at_us" not in stored_models()[reads[0].input].times or not all(read.by for read in reads):
            return in_reach
        # This follows from the rest, but lets the engine skip most of a neighbouring day's file.
        starts, ends = zip(*(self._calendar.rows_span(read, day) for read in reads for day in days), strict=True)
        return f"at_us between {min(starts)} and {max(ends) - 1} and ({in_reach})"


def _add_digests(engine: Engine, name: str, results: Mapping[date, Result]) -> None:
    model = stored_models()[name]
    keys = [str(model.table.day_column), *(f"cast(floor({time} / {_QUARTER}) as bigint)" for time in model.times)]
    row_hash = engine.row_hash([identifier(column) for column in model.hashed])
    selected = ", ".join(f"{key} as key_{number}" for number, key in enumerate(keys))
    groups = engine.frame(f"""
        select {selected}, bit_xor({row_hash}) as digest, count(*) as row_count
        from {name} group by {", ".join(keys)}""")
    totals: dict[date, int] = defaultdict(int)
    for result in results.values():
        result.quarters[name] = {time: {} for time in model.times}
    for day, *quarters, digest, row_count in zip(*(groups[column].tolist() for column in groups), strict=True):
        totals[day] += digest + row_count
        for by_quarter, quarter in zip(results[day].quarters[name].values(), quarters, strict=True):
            by_quarter[quarter] = by_quarter.get(quarter, 0) + digest + row_count
    for day, result in results.items():
        result.digests[name] = str(totals.get(day, ""))
