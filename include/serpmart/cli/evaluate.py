import sys
from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any, Literal

import typer

from serpmart.base.errors import UsageError


class Style(StrEnum):
    table = "table"
    markdown = "markdown"
    csv = "csv"
    json = "json"
    trec = "trec"


def _gate_option(flag: str, explanation: str, metavar: str | None = None) -> Any:
    return typer.Option(flag, metavar=metavar, help=explanation, rich_help_panel="Gate")


def _recommender_option(flag: str, explanation: str, metavar: str = "FILE") -> Any:
    return typer.Option(flag, metavar=metavar, help=explanation, rich_help_panel="Coverage, novelty, diversity, gini")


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
    weights: Annotated[
        Path | None, typer.Option(metavar="FILE", help="A table of query and weight, as `serpmart queries` writes.")
    ] = None,
    model_grades: Annotated[
        Path | None, typer.Option(metavar="FILE", help="A model's grades, as `serpmart judge` writes. QRELS win.")
    ] = None,
    unjudged: Annotated[
        Literal["auto", "unknown", "irrelevant"], typer.Option(help="What a missing grade means for a verdict.")
    ] = "auto",
    per_query: Annotated[bool, typer.Option("--per-query", "-q", help="Give each query's scores.")] = False,
    style: Annotated[Style, typer.Option("--format", help="How to print.")] = Style.table,
    compare: Annotated[
        bool, typer.Option("--compare", help="As csv or json, print the comparison in place of the scores.")
    ] = False,
    floors: Annotated[
        list[str] | None, _gate_option("--fail-under", "Exit with 1 below a mean, such as ndcg@10=0.35.", "METRIC=N")
    ] = None,
    ceilings: Annotated[
        list[str] | None, _gate_option("--fail-over", "Exit with 1 above a mean, such as gini@10=0.9.", "METRIC=N")
    ] = None,
    if_worse: Annotated[
        bool, _gate_option("--fail-if-worse", "Exit with 1 if a run is worse than the first, by -m or else ndcg@10.")
    ] = False,
    train: Annotated[Path | None, _recommender_option("--train", "The interactions that were learned from.")] = None,
    items: Annotated[Path | None, _recommender_option("--items", "The catalogue, with the items' features.")] = None,
    features: Annotated[
        list[str] | None, _recommender_option("--feature", "A column that diversity compares. Repeat it.", "NAME")
    ] = None,
) -> None:
    """Score rankings against judgments, with trec_eval's definitions. It needs no workspace."""
    from serpmart.offline import output
    from serpmart.offline.api import name_runs
    from serpmart.offline.evaluation import open_evaluation
    from serpmart.offline.gate import Gate

    is_for_people = style in (Style.table, Style.markdown)
    if compare and (style is Style.trec or (per_query and not is_for_people)):
        raise UsageError("--compare prints one row for each run and metric, as a table, csv or json.")
    gate, comparisons = Gate(metrics or [], floors or [], ceilings or [], if_worse), []
    with open_evaluation(
        qrels,
        gate.metrics,
        min_grade,
        weights=weights,
        train=train,
        items=items,
        features=features or (),
        model_grades=model_grades,
        unjudged=unjudged,
    ) as evaluation:
        if compare or per_query:
            evaluation.require_scores_by_query()
        if compare or if_worse or (len(runs) > 1 and is_for_people and evaluation.choices):
            from serpmart.offline.comparison import compare_runs

            comparisons = compare_runs(evaluation, name_runs(runs))
        else:
            for name, run in name_runs(runs).items():
                evaluation.score(name, run)
        checks = gate.check(evaluation.results, comparisons)
        for note in evaluation.notes:
            print(note, file=sys.stderr)
        if is_for_people:
            output.print_report(evaluation, comparisons, checks, style, per_query)
        else:
            if compare:
                output.print_comparisons(comparisons, style)
            else:
                output.print_scores(evaluation, style, per_query)
            sys.stderr.writelines(f"{line}\n" for line in output.check_lines(checks))
    if not all(check.has_passed for check in checks):
        raise typer.Exit(1)
