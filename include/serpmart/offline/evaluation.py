"""Scoring runs against one set of judgments, in a database of its own."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING

import duckdb

from serpmart.base.errors import DataError
from serpmart.base.queries import normalize_query
from serpmart.engines.duck import connect
from serpmart.metrics.ranking.judgments import IS_FRACTION, merged_judgments, placed, query_names
from serpmart.metrics.ranking.names import DEFAULT_METRICS, check_min_grade, parse_metrics
from serpmart.metrics.ranking.scoring import Choice, score_query
from serpmart.readers.rankings.roles import JUDGMENTS, RUN
from serpmart.readers.rankings.sources import Reader, Source, is_path

if TYPE_CHECKING:
    import numpy as np

# Sorting a row costs about as much as this many comparisons.
_SORT_COST = 12
# Lists are sorted this many rows at a time, which bounds memory.
_SORT_BATCH = 750_000

# The place of each judged item, found by counting the rows above it.
_COUNTED = """
    select hits.query_no, hits.item_id, 1 + count_if(run.score > hits.score or run.item_id > hits.item_id) as place,
        is_repeated
    from run join hits on run.query_no = hits.query_no and run.score >= hits.score
    group by all"""
_HITS = """
    select query_no, item_id, max(score) as score, count(*) > 1 as is_repeated
    from run semi join judgments using (query_no, item_id) group by query_no, item_id"""


@dataclass(frozen=True)
class Result:
    """A run's means. Its scores for each query stay in the evaluation's database, in `table`."""

    name: str
    table: str
    means: dict[str, float]


class Evaluation:
    def __init__(
        self, db: duckdb.DuckDBPyConnection, scratch: Path, choices: Mapping[str, Choice], min_grade: float | None
    ):
        self.db = db
        self.choices = choices
        self.results: list[Result] = []
        self.notes: list[str] = []
        self.query_count = 0
        self._reader = Reader(db, scratch, self.notes.append)
        self._min_grade = min_grade
        # Labels can differ in letter case alone, which column names can't.
        self._columns = {f"score_{number}": choice for number, choice in enumerate(choices.values())}

    def read_judgments(self, source: Source) -> None:
        name = str(source) if is_path(source) else "qrels"
        self._reader.read(source, name, JUDGMENTS, self._keep_judgments)
        (self.query_count,) = self._row("select count(*) from queries")
        self._top_grade, disputed = self._row("select max(grade), count_if(is_disputed) from judgments")
        if not self.query_count:
            raise DataError(f"{name} holds no judgments.")
        if disputed:
            self.notes.append(f"{name}: {disputed:,} pairs have differing grades, and count at their mean.")
        least = self._min_grade if self._min_grade is not None else 0 if self._has_fractions else 1
        if self._top_grade < least:
            self.notes.append(f"{name}: no grade reaches {least:g}, so no item counts as relevant.")

    def score(self, name: str, source: Source) -> None:
        """The run stays in the table `run` until the next one is read."""
        self.db.execute("drop table if exists run")
        label = str(source) if is_path(source) else name
        self._reader.read(source, label, RUN, self._keep_run)
        self._keep("depths", "select query_no, count(*) as depth from run where query_no is not null group by all")
        self._note_coverage(label)
        self._place_judged_items(label)
        judged = f"""
            select query_no, grade, place, coalesce(depth, 0) as depth, cast({self._top_grade} as double) as top_grade,
                {self._has_fractions} as has_fractions
            from judgments left join places using (query_no, item_id) left join depths using (query_no)"""
        table = f"scores_{len(self.results)}"
        self._keep(table, score_query(self._columns, judged, ["query_no"], self._min_grade))
        # An exact sum, so that the last digits don't depend on how threads shared the rows.
        means = ", ".join(f"sum(cast({column} * 2 ^ 64 as hugeint)) / 2 ^ 64 / count(*)" for column in self._columns)
        self.results.append(
            Result(name, table, dict(zip(self.choices, self._row(f"select {means} from {table}"), strict=True)))
        )

    def queries(self) -> list[str]:
        """The judged queries, in order."""
        return [query for (query,) in self.db.execute("select query from queries order by query").fetchall()]

    def per_query(self, result: Result) -> dict[str, "np.ndarray"]:
        """Each metric's scores, in the order of `queries`."""
        scores = self.db.execute(
            f"select {', '.join(self._columns)} from {result.table} join queries using (query_no) order by query"
        ).fetchnumpy()
        return dict(zip(self.choices, scores.values(), strict=True))

    def keep_places(self, table: str, rows: str, chosen: str) -> None:
        """Sort these rows of the run, and keep the first place of each item that the clause `chosen` lets through.

        In the clause, `{batch}` is the condition on query_no of the lists being sorted.
        """
        (count,) = self._row(f"select count(*) from ({rows})")
        batches = count // _SORT_BATCH + 1
        self.db.execute(f"create or replace table {table} (query_no int, item_id text, place int, is_repeated bool)")
        for number in range(batches):
            batch = f"query_no % {batches} = {number}"
            self.db.execute(f"""
                insert into {table} select query_no, item_id, min(place), count(*) > 1
                from ({placed(f"from ({rows}) where {batch}", ["query_no"])}) {chosen.format(batch=batch)}
                group by all""")

    def _keep_judgments(self, rows: str, has_ids: bool) -> None:
        """Store the judgments, with a number for each query. `names` maps a query's text or id to that number."""
        self._keep("labels", rows)
        self._keep(
            "queries",
            """select query, cast(row_number() over () as int) as query_no, max(value) > 0 as has_gain
            from labels group by query""",
        )
        labels = "select query_no, has_gain, item_id, value as grade from labels join queries using (query)"
        has_repeats, self._has_fractions = self._row(f"""
            select count(distinct hash(query, item_id)) < count(*), bool_or({IS_FRACTION})
            from (select *, value as grade from labels)""")
        if has_repeats:
            labels = merged_judgments(labels, ["query_no", "has_gain"])
        # Most of a pool's judgments are 0, and most measures score the same without those.
        is_needed = f"{any(map(self._reads_irrelevant, self.choices.values()))} or grade > 0 or not has_gain"
        self._keep(
            "judgments",
            f"select query_no, item_id, grade, {'is_disputed' if has_repeats else 'false'} as is_disputed "
            f"from ({labels}) where {is_needed}",
        )
        self._keep("pools", "select query_no, count(*) as judged from judgments group by all")
        if has_ids:
            names = f"select name as query, query_no from ({query_names('from labels', [])}) join queries using (query)"
            self._keep("names", names)
        else:
            self.db.execute("create view names as from queries")
        self.db.execute("drop table labels")

    def _reads_irrelevant(self, choice: Choice) -> bool:
        return choice.measure.reads_irrelevant or 0 in (self._min_grade, choice.min_grade)

    def _keep_run(self, rows: str, has_ids: bool) -> None:
        if has_ids:
            known = "if(query in (select query from names), query, coalesce(query_id, query))"
            rows = f"select * replace ({known} as query) from ({rows})"
        # A row of an unjudged query keeps that query in its item's stead, so that those can be counted.
        self._keep(
            "run",
            f"""select query_no, if(query_no is null, query, item_id) as item_id, value as score
            from ({rows}) left join names using (query)""",
        )

    def _note_coverage(self, name: str) -> None:
        (answered,) = self._row("select count(*) from depths")
        unjudged, example = self._row("select count(distinct item_id), min(item_id) from run where query_no is null")
        if not answered and not unjudged:
            raise DataError(f"{name} holds no results.")
        hint = self._near_miss() if unjudged and answered < self.query_count else ""
        if not answered:
            (judged,) = self._row("select min(query) from queries")
            examples = f"it has queries such as {example!r}, and they {judged!r}"
            raise DataError(f"{name} shares no query with the judgments: {examples}.{hint}")
        if unjudged:
            self.notes.append(f"{name}: {unjudged:,} of its queries have no judgments, and are left out.{hint}")
        if answered < self.query_count:
            missing = self.query_count - answered
            self.notes.append(f"{name} lacks {missing:,} of the {self.query_count:,} judged queries, which score 0.")

    def _near_miss(self) -> str:
        """A hint about a query of the run that differs from a judged query only in case, width or spacing."""
        unanswered, unjudged = (
            {normalize_query(query): query for (query,) in self.db.execute(f"{rows} limit 10000").fetchall()}
            for rows in (
                "select query from queries anti join depths using (query_no) order by 1",
                "select distinct item_id from run where query_no is null order by 1",
            )
        )
        for alike in sorted(unanswered.keys() & unjudged.keys(), key=str):
            return f" {unjudged[alike]!r} and {unanswered[alike]!r} differ only in letter case, width or spacing."
        return ""

    def _place_judged_items(self, name: str) -> None:
        """With sparse judgments, counting what is above each judged item is far cheaper than sorting the lists."""
        comparisons, rows = self._row(
            "select sum(least(judged, depth) * depth), sum(depth) from depths join pools using (query_no)"
        )
        if comparisons <= rows * _SORT_COST:
            self._keep("hits", _HITS)
            self._keep("places", _COUNTED)
        else:
            self.keep_places("places", "from run", "semi join (from judgments where {batch}) using (query_no, item_id)")
        found, repeated = self._row("select count(*), count_if(is_repeated) from places")
        if not found:
            self.notes.append(f"{name} lists no relevant item. Check that both sides spell item ids alike.")
        if repeated:
            self.notes.append(f"{name}: {repeated:,} judged items are repeated in a list, and earn only once.")

    def _keep(self, table: str, query: str) -> None:
        self.db.execute(f"create or replace table {table} as {query}")

    def _row(self, query: str) -> tuple:
        return self.db.execute(query).fetchall()[0]


@contextmanager
def open_evaluation(
    judgments: Source, metrics: str | Iterable[str] | None, min_grade: float | None
) -> Iterator[Evaluation]:
    choices = parse_metrics([metrics] if isinstance(metrics, str) else list(metrics or DEFAULT_METRICS))
    check_min_grade(min_grade or 0)
    with TemporaryDirectory(prefix="serpmart-") as scratch, connect(Path(scratch)) as db:
        # DuckDB can't know a text file's size, and would hold the run in a hash table. Joins build their right side.
        db.execute("set disabled_optimizers = 'build_side_probe_side, join_order'")
        evaluation = Evaluation(db, Path(scratch), choices, min_grade)
        evaluation.read_judgments(judgments)
        yield evaluation
