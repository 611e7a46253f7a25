"""The query that scores lists, on either engine."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from serpmart.engines.sql import identifier
from serpmart.metrics.ranking.measures import Measure
from serpmart.metrics.ranking.terms import Terms, Windows


@dataclass(frozen=True)
class Choice:
    """A measure with its options. `k` may name a column, which must then be one of the list's keys."""

    measure: Measure
    k: int | str | None = None
    parameter: float | None = None
    min_grade: float | None = None
    is_hopeful: bool = False  # as in Terms


def score_query(choices: Mapping[str, Choice], judged: str, keys: Sequence[str], min_grade: float | None = 1) -> str:
    """One row for each list, with its keys and a column for each choice. `terms` describes the `judged` query."""
    windows = Windows(keys)
    scores = []
    for name, choice in choices.items():
        terms = Terms(
            windows,
            None if choice.k is None else str(choice.k),
            min_grade if choice.min_grade is None else choice.min_grade,
            choice.parameter,
            choice.is_hopeful,
        )
        scores.append(f"coalesce(cast({choice.measure.aggregate(terms)} as double), 0) as {identifier(name)}")
    helpers = "".join(f", {window} as {name}" for window, name in windows.names.items())
    return f"""
        select {", ".join([*keys, *scores])}
        from (select *{helpers} from ({judged}) as judged) as with_windows
        group by {", ".join(keys)}"""
