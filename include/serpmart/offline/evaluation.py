"""Scoring runs against one set of judgments, in a database of its own."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING

import duckdb

from serpmart.base.errors import DataError, UsageError
from serpmart.base.queries import normalize_query
from serpmart.engines.duck import connect
from serpmart.metrics.ranking.judgments import IS_FRACTION, merged_judgments, query_names
from serpmart.metrics.ranking.names import DEFAULT_METRICS, VarietyChoice, check_min_grade, parse_all
from serpmart.metrics.ranking.scoring import Choice, score_query
from serpmart.offline.labels import Labels, Unjudged
from serpmart.offline.places import place_judged_items
from serpmart.readers.rankings.roles import JUDGMENTS, RUN
from serpmart.readers.rankings.sources import Reader, Source, name_of

if TYPE_CHECKING:
    import numpy as np

    from serpmart.offline.correction import SourceScores
    from serpmart.offline.variety import Variety


@dataclass(frozen=True)
class Result:
    """A run's means. Its scores for each query stay in the evaluation's database, in `table`."""

    name: str
    table: str
    means: dict[str, float]
    # For each metric whose mean is corrected for a model's errors.
    by_source: "dict[str, SourceScores]" = field(default_factory=dict)


class Evaluation:
    def __init__(
        self,
        db: duckdb.DuckDBPyConnection,
        scratch: Path,
        choices: Mapping[str, Choice],
        min_grade: float | None,
        unjudged: Unjudged,
    ):
        self.db = db
        self.labels = Labels(db, unjudged)
        self.choices = choices
        self.results: list[Result] = []
        self.notes: list[str] = []
        self.query_count = 0
        self._reader = Reader(db, scratch, self.notes.append)
        self._min_grade = min_grade
        self._is_weighted = False
        self._variety: Variety | None = None
        # Labels can differ in letter case alone, which column names can't.
        self._columns = {f"score_{number}": choice for number, choice in enumerate(choices.values())}

    def read_judgments(self, source: Source, model_grades: "Source | None") -> None:
        name = name_of(source, "qrels")
        self._reader.read(source, name, JUDGMENTS, self.labels.keep)
        if model_grades is not None:
            self._reader.read(model_grades, name_of(model_grades, "model_grades"), JUDGMENTS, self.labels.add_model)
        self._keep_judgments()
        (self.query_count,) = self._row("select count(*) from queries")
        self.top_grade, disputed = self._row("select max(grade), count_if(is_disputed) from judgments")
        if not self.query_count:
            raise DataError(f"{name} holds no judgments.")
        if disputed:
            self.notes.append(f"{name}: {disputed:,} pairs have differing grades, and count at their mean.")
        least = self._min_grade if self._min_grade is not None else 0 if self._has_fractions else 1
        if self.top_grade < least:
            self.notes.append(f"{name}: no grade reaches {least:g}, so no item counts as relevant.")

    def read_weights(self, source: Source) -> None:
        """Weight the judged queries, and leave out those that have no weight."""
        from serpmart.offline.weights import apply_weights

        self.require_scores_by_query()
        self.notes += apply_weights(self.db, self._reader, source)
        (self.query_count,) = self._row("select count(*) from queries")
        self._is_weighted = True

    def add_variety(
        self,
        choices: Mapping[str, VarietyChoice],
        train: "Source | None",
        items: "Source | None",
        features: Sequence[str],
    ) -> None:
        """Also measure each run as a whole. These measures come last in its means, and have no scores by query."""
        from serpmart.offline.variety import Variety

        self._variety = Variety(self.db, self._reader, self.notes.append, choices)
        self._variety.read_items(train, items, features)

    def score(self, name: str, source: Source) -> None:
        """The run stays in the table `run` until the next one is read."""
        self.db.execute("drop table if exists run")
        label = name_of(source, name)
        self._reader.read(source, label, RUN, self._keep_run)
        table = f"scores_{len(self.results)}"
        means = self._score_queries(table, label) if self.choices else {}
        if self._variety:
            means |= self._variety.measure(
                "select list_key, coalesce(own_item, item_id) as item_id, score from run", label
            )
        self.results.append(Result(name, table, means))
        if self.choices and self.labels.can_correct:
            self._correct(self.results[-1])

    def rescore(self, judgments: str, places: str, depths: str, metrics: Sequence[str]) -> dict[str, "np.ndarray"]:
        """Scores under other judgments, in the order of `queries`. They are NaN for a query with no judgment."""
        columns = {f"score_{number}": self.choices[metric] for number, metric in enumerate(metrics)}
        scores = self.db.execute(f"""
            select coalesce(columns('^score_'), 'nan')
            from queries left join ({self._score_query(columns, judgments, places, depths)}) using (query_no)
            order by query""").fetchnumpy()
        return dict(zip(metrics, scores.values(), strict=True))

    def require_scores_by_query(self) -> None:
        if not self.choices:
            raise UsageError("These metrics describe a whole run, and have no score for each query. Add -m ndcg@10.")

    def queries(self) -> list[str]:
        """The judged queries, in order."""
        return [query for (query,) in self.db.execute("select query from queries order by query").fetchall()]

    def weights(self) -> "np.ndarray | None":
        """The queries' weights, in the order of `queries`. They sum to 1. None where no weights were given."""
        if not self._is_weighted:
            return None
        weights = self.db.execute("select weight from queries order by query").fetchnumpy()["weight"]
        return weights / weights.sum()

    def per_query(self, result: Result) -> dict[str, "np.ndarray"]:
        """Each metric's scores, in the order of `queries`."""
        by_query = "join queries using (query_no) order by query"
        scores = self.db.execute(f"select scores.* from {result.table} as scores {by_query}").fetchnumpy()
        return {label: scores[column] for label, column in zip(self.choices, self._columns, strict=True)}

    def _score_queries(self, table: str, name: str) -> dict[str, float]:
        """Store the current run's scores in a table, and return their means."""
        self._keep("depths", "select query_no, count(*) as depth from run where query_no is not null group by all")
        self._note_coverage(name)
        place_judged_items(self.db)
        self._note_places(name)
        self._keep(table, self._score_query(self._columns, "from judgments", "from places", "from depths"))
        return self._means(table)

    def _score_query(self, columns: Mapping[str, Choice], judgments: str, places: str, depths: str) -> str:
        judged = f"""
            select query_no, grade, place, coalesce(depth, 0) as depth, cast({self.top_grade} as double) as top_grade,
                {self._has_fractions} as has_fractions
            from ({judgments}) left join ({places}) using (query_no, item_id) left join ({depths}) using (query_no)"""
        return score_query(columns, judged, ["query_no"], self._min_grade)

    def _correct(self, result: Result) -> None:
        """Replace the current run's means by estimates of what people would give on all queries."""
        from serpmart.offline.correction import SourceScores, correct

        if not (metrics := [metric for metric, choice in self.choices.items() if choice.measure.is_relevance]):
            return
        people, model = (
            self.rescore(self.labels.grades(is_model), "from places", "from depths", metrics)
            for is_model in (False, True)
        )
        merged, has_gaps = self.per_query(result), self.labels.people_left_gaps()
        for metric in metrics:
            result.by_source[metric] = SourceScores.of(people[metric], model[metric], merged[metric])
            result.means[metric], words = correct(result.by_source[metric], has_gaps, self.weights())
            self.notes.append(f"{result.name}: {metric}, corrected by people's grades, is {words}")

    def _means(self, table: str) -> dict[str, float]:
        # Exact sums, so that the last digits don't depend on how threads shared the rows.
        sums = ", ".join(f"sum(cast({column} * weight * 2 ^ 64 as hugeint))" for column in ["1", *self._columns])
        weight, *totals = self._row(f"select {sums} from {table} join queries using (query_no)")
        return {label: total / weight for label, total in zip(self.choices, totals, strict=True)}

    def _keep_judgments(self) -> None:
        """Store the judgments, with a number for each query. `names` maps a query's text or id to that number."""
        self._keep(
            "queries",
            """select query, cast(row_number() over () as int) as query_no, max(value) > 0 as has_gain,
                cast(1 as double) as weight
            from labels group by query""",
        )
        (self._has_fractions,) = self._row(f"select bool_or({IS_FRACTION}) from (select value as grade from labels)")
        labels = "select query_no, item_id, value as grade, is_model from labels join queries using (query)"
        if not any(map(self._reads_irrelevant, self.choices.values())):
            # Most judgments are 0, and most measures give the same scores without those.
            needed = "from labels where value > 0 or query in (select query from queries where not has_gain)"
            labels += f" semi join ({needed}) using (query, item_id)"
        self._keep(
            "judgments",
            f"select * exclude (has_fraction, is_model_grade) from ({merged_judgments(labels, ['query_no'])})",
        )
        self._keep("pools", "select query_no, count(*) as judged from judgments group by all")
        if self.labels.has_ids:
            names = f"select name as query, query_no from ({query_names('from labels', [])}) join queries using (query)"
            self._keep("names", names)
        else:
            self._keep("names", "select query, query_no from queries")

    def _reads_irrelevant(self, choice: Choice) -> bool:
        return choice.measure.reads_irrelevant or 0 in (self._min_grade, choice.min_grade)

    def _keep_run(self, rows: str, has_ids: bool) -> None:
        if not self.choices:
            self._keep(
                "run", f"select hash(query) as list_key, item_id, null::text as own_item, value as score from ({rows})"
            )
            return
        if has_ids:
            known = "if(query in (select query from names), query, coalesce(query_id, query))"
            rows = f"select * replace ({known} as query) from ({rows})"
        for_variety = ", hash(query) as list_key, if(query_no is null, item_id, null) as own_item" * bool(self._variety)
        # A row of an unjudged query stores that query as its item, so that such queries can be counted.
        self._keep(
            "run",
            f"""select query_no, if(query_no is null, query, item_id) as item_id, value as score {for_variety}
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
            lacking = "no judgments" + " or no weight" * self._is_weighted
            self.notes.append(f"{name}: {unjudged:,} of its queries have {lacking}, and are left out.{hint}")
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

    def _note_places(self, name: str) -> None:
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
    judgments: Source,
    metrics: str | Iterable[str] | None,
    min_grade: float | None,
    *,
    weights: "Source | None" = None,
    train: "Source | None" = None,
    items: "Source | None" = None,
    features: Sequence[str] = (),
    model_grades: "Source | None" = None,
    unjudged: Unjudged = "auto",
) -> Iterator[Evaluation]:
    asked = parse_all([metrics] if isinstance(metrics, str) else list(metrics or DEFAULT_METRICS))
    choices = {label: choice for label, choice in asked.items() if isinstance(choice, Choice)}
    variety = {label: choice for label, choice in asked.items() if isinstance(choice, VarietyChoice)}
    if not variety and (train is not None or items is not None or features):
        raise UsageError(
            "The training set and the items are for coverage, novelty, diversity and gini: add -m gini@10."
        )
    check_min_grade(min_grade or 0)
    with TemporaryDirectory(prefix="serpmart-") as scratch, connect(Path(scratch)) as db:
        # DuckDB can't know a text file's size, and would hold the run in a hash table. Joins build their right side.
        db.execute("set disabled_optimizers = 'build_side_probe_side, join_order'")
        evaluation = Evaluation(db, Path(scratch), choices, min_grade, unjudged)
        if variety:
            evaluation.add_variety(variety, train, items, features)
        if choices:
            evaluation.read_judgments(judgments, model_grades)
        if weights is not None:
            evaluation.read_weights(weights)
        evaluation.notes += evaluation.labels.notes() if choices else []
        yield evaluation
