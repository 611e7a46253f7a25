"""`serpmart.evaluate`: offline metrics in Python."""

import logging
import os
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias

from serpmart.base.errors import UsageError
from serpmart.offline.evaluation import Evaluation, open_evaluation
from serpmart.offline.labels import Unjudged
from serpmart.readers.rankings.sources import Source, is_path

if TYPE_CHECKING:
    import pandas as pd

Runs: TypeAlias = "Source | Sequence[Source] | Mapping[str, Source]"


def evaluate(
    qrels: Source,
    runs: Runs,
    metrics: str | Iterable[str] | None = None,
    *,
    min_grade: float | None = None,
    per_query: bool = False,
    weights: "Source | None" = None,
    train: "Source | None" = None,
    items: "Source | None" = None,
    features: Sequence[str] = (),
    model_grades: "Source | None" = None,
    unjudged: Unjudged = "auto",
) -> "pd.DataFrame":
    """Score runs against judgments, as `trec_eval -c` does.

    Judgments and each run are a path, a pandas frame or a dict such as `{query: {item: number}}`. `runs` is one run,
    a list of them, or a dict of them by name. The result has a column for each metric, and a row for each run or,
    with `per_query`, for each run and judged query. What was left out is logged, and listed in `attrs["notes"]`.

    `weights` is a table of query and weight, or `{query: weight}`. `train` and `items` are tables for coverage,
    novelty, diversity and gini, and `features` are the columns of `items` that diversity compares.

    `model_grades` are a model's judgments, over which people's win. `unjudged` is "unknown" or "irrelevant": what a
    missing grade means for verdicts. By default the judgments show which.
    """
    import pandas as pd

    features = [features] if isinstance(features, str) else features
    with open_evaluation(
        qrels,
        metrics,
        min_grade,
        weights=weights,
        train=train,
        items=items,
        features=features,
        model_grades=model_grades,
        unjudged=unjudged,
    ) as evaluation:
        for name, source in name_runs(runs).items():
            evaluation.score(name, source)
        if per_query:
            evaluation.require_scores_by_query()
            queries = pd.Index(evaluation.queries(), name="query")
            scores = {result.name: pd.DataFrame(evaluation.per_query(result), queries) for result in evaluation.results}
            return _with_notes(pd.concat(scores, names=["run"]), evaluation)
        means = {result.name: result.means for result in evaluation.results}
        return _with_notes(pd.DataFrame.from_dict(means, orient="index").rename_axis("run"), evaluation)


def compare(
    qrels: Source,
    runs: Runs,
    metrics: str | Iterable[str] | None = None,
    *,
    min_grade: float | None = None,
    weights: "Source | None" = None,
    model_grades: "Source | None" = None,
    unjudged: Unjudged = "auto",
) -> "pd.DataFrame":
    """Compare each run with the first, in a row for each run and metric. The arguments are those of `evaluate`."""
    import pandas as pd

    from serpmart.offline.comparison import compare_runs

    with open_evaluation(
        qrels, metrics, min_grade, weights=weights, model_grades=model_grades, unjudged=unjudged
    ) as evaluation:
        rows = compare_runs(evaluation, name_runs(runs))
        return _with_notes(pd.DataFrame(map(asdict, rows)).set_index(["run", "metric"]), evaluation)


def name_runs(runs: Runs) -> dict[str, Source]:
    """Give each run a unique name: its file's name, or its whole path if two files have the same name."""
    if isinstance(runs, Mapping) and any(map(_is_run, runs.values())):
        return {str(name): run for name, run in runs.items()}
    listed: list[Any] = list(runs) if isinstance(runs, list | tuple) else [runs]
    if not listed:
        raise UsageError("Give at least one run.")
    short = [Path(run).name if is_path(run) else "run" for run in listed]
    names = [
        os.fspath(run) if is_path(run) and short.count(name) > 1 else name
        for run, name in zip(listed, short, strict=True)
    ]
    totals, seen = Counter(names), Counter[str]()
    named = {}
    for name, run in zip(names, listed, strict=True):
        seen[name] += 1
        named[f"{name}_{seen[name]}" if totals[name] > 1 else name] = run
    return named


def _is_run(value: object) -> bool:
    """Whether a dict's value is a whole run, and not the items of one query."""
    if isinstance(value, Mapping):
        return any(isinstance(listed, Iterable) and not isinstance(listed, str) for listed in value.values())
    return is_path(value) or hasattr(value, "columns")


def _with_notes(frame: "pd.DataFrame", evaluation: Evaluation) -> "pd.DataFrame":
    for note in evaluation.notes:
        logging.getLogger("serpmart").warning(note)
    frame.attrs["notes"] = evaluation.notes
    return frame
