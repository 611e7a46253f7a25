import sys
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from serpmart.base.errors import UsageError


class Style(StrEnum):
    table = "table"
    csv = "csv"
    json = "json"
    trec = "trec"


def evaluate(
    qrels: Annotated[Path, typer.Argument(metavar="QRELS", help="Judgments: TREC, CSV, Parquet, JSON or xlsx.")],
    runs: Annotated[list[Path], typer.Argument(metavar="RUN...", help="Rankings. Each is compared with the first.")],
    metrics: Annotated[
        list[str] | None,
        typer.Option("--metric", "-m", metavar="NAME", help="Such as ndcg@10, map or P.5. Repeat it for more."),
    ] = None,
    min_grade: Annotated[
        float | None,
        typer.Option(metavar="N", help="The lowest relevant grade: 1, or any above 0 if grades have fractions."),
    ] = None,
    per_query: Annotated[bool, typer.Option("--per-query", "-q", help="Give each query's scores.")] = False,
    style: Annotated[Style, typer.Option("--format", help="How to print.")] = Style.table,
    compare: Annotated[
        bool, typer.Option("--compare", help="As csv or json, print the comparison in place of the scores.")
    ] = False,
) -> None:
    """Score rankings against judgments, with trec_eval's definitions. It needs no workspace."""
    from serpmart.offline import output
    from serpmart.offline.api import name_runs
    from serpmart.offline.evaluation import open_evaluation

    if compare and (style is Style.trec or (per_query and style is not Style.table)):
        raise UsageError("--compare prints one row for each run and metric, as a table, csv or json.")
    comparisons = []
    with open_evaluation(qrels, metrics, min_grade) as evaluation:
        if compare or (len(runs) > 1 and style is Style.table):
            from serpmart.offline.comparison import compare_runs

            comparisons = compare_runs(evaluation, name_runs(runs))
        else:
            for name, run in name_runs(runs).items():
                evaluation.score(name, run)
        for note in evaluation.notes:
            print(note, file=sys.stderr)
        if style is Style.table or not comparisons:
            output.print_scores(evaluation, style, per_query)
        if comparisons:
            output.print_comparisons(comparisons, style)
