"""Who gave an evaluation's grades, how far a model agrees with people, and what a missing grade means.

The table `labels` has every grade as it was given. The other tables are the evaluation's.
"""

from functools import cached_property
from typing import Literal, get_args

import duckdb

from serpmart.base.errors import UsageError, format_count
from serpmart.metrics.ranking.judgments import is_partial, merged_judgments, query_names

Unjudged = Literal["auto", "unknown", "irrelevant"]
# With fewer queries than this, the model's error can't be estimated well enough to correct for it.
_LEAST_PEOPLE_QUERIES = 10
# The model must grade the people's queries nearly as fully as the others, or its error on them says nothing.
_LEAST_RELATIVE_COVERAGE = 0.8


class Labels:
    def __init__(self, db: duckdb.DuckDBPyConnection, unjudged: Unjudged) -> None:
        if unjudged not in get_args(Unjudged):
            raise UsageError(f"unjudged is one of {', '.join(get_args(Unjudged))}, not {unjudged!r}.")
        self._db = db
        self.unjudged = unjudged
        self.has_ids = False

    def keep(self, rows: str, has_ids: bool) -> None:
        self._store("labels", rows, has_ids)

    def add_model(self, rows: str, has_ids: bool) -> None:
        """Add a model's grades. A query that people's judgments know by its text or its id gets their name."""
        self._store("by_model", rows, has_ids)
        self._db.execute(f"""
            insert into labels
            with known as ({query_names("from labels", [])})
            select coalesce(by_text.query, by_id.query, by_model.query), query_id, item_id, value, true
            from by_model
            left join known as by_text on by_text.name = by_model.query
            left join known as by_id on by_id.name = by_model.query_id""")

    @cached_property
    def has_model(self) -> bool:
        return bool(self._row("select bool_or(is_model) from labels")[0])

    def grades(self, is_model: bool) -> str:
        """The query of the judgments that people alone, or models alone, gave."""
        labels = f"""select query_no, item_id, value as grade, is_model from labels join queries using (query)
            where is_model = {is_model} and value >= 0"""
        return merged_judgments(labels, ["query_no"])

    def people_left_gaps(self) -> bool:
        """Whether an item that people didn't grade may be relevant, as far as the current run shows."""
        if self.unjudged != "auto":
            return self.unjudged == "unknown"
        by_people = "from labels where not is_model and value >= 0"
        (zero_share,) = self._row(f"select avg(cast(value = 0 as int)) {by_people}")
        if zero_share is None:
            return True
        graded = f"select query_no, item_id from ({by_people}) join queries using (query)"
        # Without a model's grades, all the rows of `places` and `depths` are those of people.
        places, depths = (
            f"{table} semi join ({graded}) using ({keys})" if self.has_model else table
            for table, keys in (("places", "query_no, item_id"), ("depths", "query_no"))
        )
        listed = f"select sum(least(depth, 10)) from {depths}"
        (judged_share,) = self._row(f"select count(*) / ({listed}) from {places} where place <= 10")
        return is_partial(zero_share, judged_share or 0)

    @cached_property
    def can_correct(self) -> bool:
        """Whether people graded enough of the queries, and a model graded both those and others."""
        return self.has_model and self._counts[1] > 0 and not self._obstacle()

    def notes(self) -> list[str]:
        """Sentences on the model's share of the grades, and its agreement with people."""
        if not self.has_model:
            return []
        pairs, by_model = self._row("""
            select count(*), count_if(is_model)
            from (select bool_and(is_model) as is_model from labels where value >= 0 group by query, item_id)""")
        notes = [f"{by_model:,} of the {pairs:,} judged pairs are model-labelled.", *self._agreement()]
        if self.can_correct:
            notes.append("Corrected figures hold only if the queries that people graded are a random sample.")
        elif self._counts[1] and (obstacle := self._obstacle()):
            notes.append(f"The scores are not corrected for the model's errors: {obstacle}.")
        return notes

    @cached_property
    def _counts(self) -> tuple[int, int, float, float]:
        """The queries with people's grades and without, then the model's mean number of grades in each kind."""
        return self._row("""
            select count(*) filter (is_people), count(*) filter (not is_people),
                avg(by_model) filter (is_people), avg(by_model) filter (not is_people)
            from (
                select bool_or(not is_model and value >= 0) as is_people, count_if(is_model) as by_model
                from labels semi join queries using (query) group by query
            )""")

    def _obstacle(self) -> str:
        people, _, on_theirs, on_others = self._counts
        if people < _LEAST_PEOPLE_QUERIES:
            return f"that needs people's grades on {_LEAST_PEOPLE_QUERIES} queries or more, and there are {people}"
        if on_theirs < _LEAST_RELATIVE_COVERAGE * on_others:
            return "it has not graded enough of the pairs of people's queries. Run `serpmart judge` on those too"
        return ""

    def _agreement(self) -> list[str]:
        both = f"""select people.grade, model.grade
            from ({self.grades(False)}) as people join ({self.grades(True)}) as model using (query_no, item_id)"""
        count, same, near, kappa = self._row(f"""
            select count(*), avg(cast(abs(a - b) < 0.5 as int)), avg(cast(abs(a - b) <= 1 as int)),
                2 * covar_pop(a, b) / nullif(var_pop(a) + var_pop(b) + (avg(a) - avg(b)) ^ 2, 0)
            from ({both}) as grades (a, b)""")
        if not count:
            return []
        beyond_chance = "" if kappa is None else f" Quadratic-weighted kappa is {kappa:.2f}."
        return [
            f"On the {format_count(count, 'pair')} that both graded, the model gave people's grade in {same:.0%}, "
            f"and was within 1 of it in {near:.0%}.{beyond_chance}"
        ]

    def _store(self, table: str, rows: str, has_ids: bool) -> None:
        self.has_ids |= has_ids
        query_id = "query_id" if has_ids else "cast(null as varchar) as query_id"
        columns = f"query, {query_id}, item_id, value, is_model"
        self._db.execute(f"create or replace table {table} as select {columns} from ({rows})")

    def _row(self, query: str) -> tuple:
        return self._db.execute(query).fetchall()[0]
