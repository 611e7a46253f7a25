"""Each column's source, fill rate and examples, and the columns that are not read."""

import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace

from serpmart.base.errors import DataError
from serpmart.check.names import likely_columns
from serpmart.check.results import ColumnUse, Finding, Mapped
from serpmart.check.samples import START
from serpmart.check.trial import Trial
from serpmart.config.inputs import Reading
from serpmart.config.logs import LOGS
from serpmart.engines.sql import identifier, literal
from serpmart.facts.masking import MAY_BE_PERSONAL, mask
from serpmart.ingest.logs import ubi
from serpmart.ingest.logs.contents import Contents
from serpmart.ingest.reference.rows import read_items
from serpmart.readers import parse
from serpmart.readers.archives import Member, unpacked
from serpmart.readers.content import TEXT, Content, fold
from serpmart.readers.reading import LIKE_A_VALUE, explained, load_table, locate, open_content
from serpmart.readers.wanted import Wanted

_EXAMPLES = 3
_EXAMPLE_CHARACTERS = 24
_CELL_ROWS = 1_500  # of each input, whose nested columns are listed
_KINDS = {one.name: one.kind for log in LOGS.values() for one in log.fields}
_KINDS |= {"page": "integer", "price": "number", "timestamp": "time", "category": "text", "parent_item_id": "text"}
# What most cells of a column must look like before it is suggested for a column of that kind.
_SHAPES = {"integer": r"^\D{0,2}\d", "number": r"^\D{0,4}\d", "time": r"\d.*\d.*\d"}
_OF_ITEMS = ("parent_item_id", "category", "price", "updated_at", "created_at", "indexed_at", "removed_at")
_STORED_AS = {
    "experiment": "map_keys(experiments)[1]",
    "variant": "map_values(experiments)[1]",
    "offset": "page_offset",
    "query": "query_raw",
    "item_ids": "'[' || array_to_string(item_ids[:8], ', ') || ']'",
}


@dataclass
class _Seen:
    """What the samples of one folder gave one input."""

    wanted: Wanted
    reading: Reading
    rows: int = 0
    filled: Counter[str] = field(default_factory=Counter)
    sources: dict[str, str] = field(default_factory=dict)
    names: set[str] = field(default_factory=set)
    read: set[tuple[str, ...]] = field(default_factory=set)


class Columns:
    """Fills the trial's table `own_cells` with the user's cells, each with its folder, input and column's name."""

    def __init__(self, trial: Trial) -> None:
        self._trial, self._db = trial, trial.db
        self._seen: dict[tuple[str, str], _Seen] = {}
        self.findings: list[Finding] = []
        self._db.execute("""
            create temp table own_cells (folder varchar, input varchar, name varchar, cell varchar, is_listed boolean);
            create temp table items (item_id varchar, parent_item_id varchar, category varchar, price double)""")
        for name in trial.sampled:
            self._read_logs(name) if name in trial.folders else self._read_catalogue()
        self.mapped = [self._describe(*key, seen) for key, seen in self._seen.items()]

    def advice(self, folder: str, input: str, theirs: str, ours: str, reason: str) -> Finding:
        """A finding that ends in how to read one of the user's columns as one of ours."""
        if folder in self._trial.folders and (own := self._trial.folders[folder]).selects:
            return Finding(f"{reason} Name it {ours} in {own.select_path(input)}.")
        return Finding(f"{reason} Map {ours} to it.", {("inputs", folder, "columns", ours): theirs})

    def _members(self, folder: str) -> Iterator[tuple[Member, str]]:
        """Yield the sampled files. Of two samples of one file, only its start, whose rows are neighbours."""
        names = [file.name for file in self._trial.inbox.files(folder)]
        for name in (name for name in names if f"{name}{START}" not in names):
            try:
                with unpacked(self._trial.workspace.root / "inbox" / name) as members:
                    yield from ((member, name.removesuffix(START)) for member in members)
            except DataError as error:
                if folder == "items":  # the trial has reported those of logs
                    self.findings.append(Finding(f"inbox/{name} would be refused: {error}."))

    def _read_logs(self, name: str) -> None:
        folder = self._trial.folders[name]
        with Contents(self._trial.workspace, self._db, folder) as contents:
            for member, file_name in self._members(name):
                with suppress(DataError), explained():  # the trial has reported it
                    for input, content in contents.of(member, file_name):
                        self._add(name, input, content, folder.wanted(input), folder.row_reading)

    def _read_catalogue(self) -> None:
        reading = self._trial.settings.inputs.reading("items")
        wanted = Wanted(["item_id"], list(dict.fromkeys(n for n in (*_OF_ITEMS, *reading.columns) if n != "item_id")))
        for member, file_name in self._members("items"):
            try:
                with explained():
                    self._add("items", "items", open_content(self._db, member.path, wanted, reading), wanted, reading)
                read_items(self._db, member.path, reading)
            except DataError as error:
                self.findings.append(Finding(f"inbox/{file_name} would be refused: {error}."))
                continue
            self._db.execute("insert into items select item_id, parent_item_id, category, price from parsed")
            faults = self._db.sql("select fault, count(*) from parsed where fault is not null group by all order by 1")
            self.findings += [Finding(f"inbox/{file_name}: {text} ({n:,} rows).") for text, n in faults.fetchall()]

    def _add(self, folder: str, input: str, content: Content, wanted: Wanted, reading: Reading) -> None:
        if not content.names:
            return
        seen = self._seen.setdefault((folder, input), _Seen(wanted, reading))
        layout = locate(content, replace(wanted, required=(), optional=[*wanted.required, *wanted.optional]), reading)
        load_table(self._db, "sampled", content, layout)
        places = wanted.places(reading)
        counts = ", ".join(f"count(*) filter (not {parse.is_missing(identifier(name))})" for name in places)
        rows, *filled = self._trial.one(f"select count(*), {counts} from sampled")
        seen.filled += dict(zip(places, filled, strict=True))
        for name, paths in layout.sources:
            seen.read.update(tuple(map(fold, path)) for path in paths)
            if own := [".".join(path) for path in paths if path[0] in content.names]:
                seen.sources.setdefault(name, own[0])
        is_readable = all(name in seen.sources for name in wanted.required)
        # The first row of a file without a header is somebody's data.
        if is_readable or not (content.is_grid and any(map(LIKE_A_VALUE.search, content.names))):
            seen.names.update(content.names)
            self._db.execute(f"""
                insert into own_cells
                select {literal(folder)}, {literal(input)},
                    regexp_replace(replace(replace(fullkey, '"', ''), '[0]', '.*'), '^[$][.]|[.][*]$', '', 'g'),
                    atom ->> '$', suffix(fullkey, '[0]')
                from (from sampled where json_valid({TEXT}) limit {max(_CELL_ROWS - seen.rows, 50)}) as lines,
                    json_tree(lines.{TEXT}) as tree
                where atom ->> '$' <> '' and not regexp_matches(fullkey, '\\[[1-9]')""")
        seen.rows += rows

    def _describe(self, folder: str, input: str, seen: _Seen) -> Mapped:
        names = [name for name in seen.wanted.places(seen.reading) if input != "ubi" or not name.startswith("bulk_")]
        mapped = Mapped(folder, input, seen.rows, absent=[name for name in names if not seen.filled[name]])
        for name in (name for name in names if seen.filled[name]):
            source, rate = seen.sources.get(name, name), seen.filled[name] / seen.rows
            mapped.columns.append(ColumnUse(name, source, rate, self._examples(folder, input, name)))
        unread = self._unread(folder, input, seen, [name for name in mapped.absent if name in _KINDS])
        matches = likely_columns(unread)
        mapped.unread = {name: matches.get(name) for name in sorted(unread)}
        for theirs, ours in sorted(matches.items()):
            reason = f"inbox/{folder}: {theirs} is not read as any column, and looks like {ours}."
            self.findings.append(self.advice(folder, input, theirs, ours, reason))
        return mapped

    def _unread(self, folder: str, input: str, seen: _Seen, absent: list[str]) -> dict[str, list[str]]:
        """Return the columns that are not read, each with the absent columns that its cells would fit."""
        shapes = ", ".join(f"avg(regexp_matches(cell, {literal(shape)})::int) > 0.8" for shape in _SHAPES.values())
        found = self._db.sql(f"""
            select name, bool_or(is_listed), avg(regexp_full_match(cell, '\\d+')::int) > 0.8, {shapes} from own_cells
            where folder = {literal(folder)} and input = {literal(input)} group by name""").fetchall()
        fitting = {}
        for name, is_listed, is_count, *fits in found:
            unfit = {kind for kind, fit in zip(_SHAPES, fits, strict=True) if is_listed or not fit}
            unfit |= {"list"} if is_count and not is_listed and "*" not in name else set()
            fitting[name] = [ours for ours in absent if _KINDS[ours] not in unfit]
        nested = {name.split(".")[0] for name in fitting}
        fitting |= {name: [] for name in seen.names if name and name not in fitting and name not in nested}
        ignored = (*seen.reading.ignored_columns, *(ubi.DESCRIPTIVE if input == "ubi" else ()))
        # UBI reads event_attributes only to know an event from a query.
        known = (seen.read | set(map(_steps, ignored))) - ({("eventattributes",)} if input == "ubi" else set())
        return {
            name.removeprefix("_source."): fits
            for name, fits in fitting.items()
            if not any(_steps(name)[: len(path)] == path or (fold(name),) == path for path in known)
            and fold(name)
            and not LIKE_A_VALUE.search(name)
        }

    def _examples(self, folder: str, input: str, name: str) -> list[str]:
        """The commonest values as they were stored, so that none is of a forgotten user."""
        for table in ("searches", "events", "impressions") if input == "ubi" else (input,):
            columns = self._db.table(table).columns
            value = "local_time" if _KINDS.get(name) == "time" else _STORED_AS.get(name, identifier(name))
            if name not in columns and value != "local_time" and not (table == "searches" and name in _STORED_AS):
                if table != "searches":
                    continue
                value = f"segments[{literal(name)}]"
            rows = table if table == "items" else f"{table} where folder = {literal(folder)}"
            if found := self._db.sql(f"""
                select cell from (select regexp_replace(cast({value} as varchar), '[.]0$', '') as cell from {rows})
                where cell is not null group by cell order by count(*) desc, cell limit {_EXAMPLES}""").fetchall():
                return list(dict.fromkeys(self._shown(name, cell) for (cell,) in found))
        return []

    def _shown(self, name: str, cell: str) -> str:
        """Hide what the marts hide: ids, except those of items, show only their shape, and text is masked."""
        kind, settings = _KINDS.get(name, "text"), self._trial.settings
        if kind == "id" and name != "item_id":
            cell = re.sub(r"\d", "0", re.sub(r"[^\W\d_]", "x", cell))
        elif kind in ("text", "as_is") and settings.privacy.mask_queries and re.search(MAY_BE_PERSONAL, cell):
            cell = mask(cell, settings.timezone)
        cell = cell[:19] if kind == "time" else cell
        return cell if len(cell) <= _EXAMPLE_CHARACTERS else f"{cell[: _EXAMPLE_CHARACTERS - 3]}..."


def _steps(name: str) -> tuple[str, ...]:
    return tuple(map(fold, name.split(".")))
