"""Printing an evaluation."""

import json
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import asdict
from operator import attrgetter
from typing import TYPE_CHECKING, Any

from serpmart.engines.duck import connect
from serpmart.metrics.ranking.names import trec_label
from serpmart.offline.evaluation import Evaluation, Result
from serpmart.offline.gate import Check
from serpmart.offline.layout import Markdown, Terminal

if TYPE_CHECKING:
    from serpmart.offline.comparison import Comparison

# The field of a Comparison under each heading of the printed table.
_COMPARISON_FIELDS = {
    "metric": "metric",
    "difference": "difference",
    "95% from": "ci_low",
    "to": "ci_high",
    "t-test p (Holm)": "t_test_holm_p",
    "randomisation p (Holm)": "randomisation_holm_p",
    "wins": "wins",
    "ties": "ties",
    "losses": "losses",
    "verdict": "verdict",
}
_TERMINAL = Terminal()


def print_report(
    evaluation: Evaluation, comparisons: "Sequence[Comparison]", checks: Sequence[Check], style: str, per_query: bool
) -> None:
    """Print for people. A terminal shows the last lines and a pull request the first, so the gate's result is there."""
    layout = Markdown() if style == "markdown" else _TERMINAL
    blocks = [layout.table(*_query_table(evaluation))] if per_query else []
    blocks.append(layout.table(*_mean_table(evaluation)))
    for run in dict.fromkeys(row.run for row in comparisons):
        blocks.append(_comparison_lines([row for row in comparisons if row.run == run], layout))
    gate = layout.sentences(check_lines(checks, layout))
    if style == "markdown":
        outcome = "passed" if all(check.has_passed for check in checks) else "failed"
        heading = [f"### Offline evaluation{f': {outcome}' * bool(checks)}", *gate]
        notes = [f"    {_TERMINAL.text(note)}" for note in evaluation.notes]
        blocks = [heading, *blocks, ["Notes:", "", *notes] if notes else []]
    else:
        blocks.append(gate)
    print("\n\n".join("\n".join(block).strip("\n") for block in blocks if block))


def check_lines(checks: Sequence[Check], layout: Terminal = _TERMINAL) -> list[str]:
    return [
        f"{'Passed' if check.has_passed else 'FAILED'}: {layout.text(check.metric)} of {layout.text(check.run)} "
        f"{check.finding}"
        for check in checks
    ]


def print_scores(evaluation: Evaluation, style: str, per_query: bool) -> None:
    """Print for programs, as trec, json or csv."""
    if style == "trec":
        _print_trec(evaluation, per_query)
    elif style == "json":
        _print_json({r.name: _by_query(evaluation, r) if per_query else r.means for r in evaluation.results})
    else:
        _print_csv(*(_query_table if per_query else _mean_table)(evaluation))


def print_comparisons(rows: "Sequence[Comparison]", style: str) -> None:
    """Print for programs, as json or csv."""
    records = [asdict(row) for row in rows]
    if style == "json":
        _print_json(records)
    else:
        _print_csv(
            list(records[0]), ([_format_changes(v) if isinstance(v, dict) else v for v in r.values()] for r in records)
        )


def _mean_table(evaluation: Evaluation) -> tuple[list[str], Iterable[Sequence[object]]]:
    count = {"queries": evaluation.query_count} if evaluation.choices else {}
    rows = ([result.name, *count.values(), *result.means.values()] for result in evaluation.results)
    return ["run", *count, *evaluation.results[0].means], rows


def _query_table(evaluation: Evaluation) -> tuple[list[str], Iterable[Sequence[object]]]:
    rows = ([result.name, *row] for result in evaluation.results for row in _query_rows(evaluation, result))
    return ["run", "query", *evaluation.choices], rows


def _comparison_lines(rows: "Sequence[Comparison]", layout: Terminal) -> list[str]:
    first = rows[0]
    title = (
        f"{layout.text(first.run)} against the first run (rank-biased overlap {layout.cell(first.rank_biased_overlap)})"
    )
    moved = [
        f"Most {heading} by {layout.text(first.metric)}: {_format_changes(moves, layout.text)}"
        for heading, moves in (("improved", first.most_improved), ("worsened", first.most_worsened))
        if moves
    ]
    table = layout.table(list(_COMPARISON_FIELDS), map(attrgetter(*_COMPARISON_FIELDS.values()), rows))
    doubts = [f"No winner by {layout.text(row.metric)}. {row.reason}" for row in rows if row.pairs_to_settle]
    return [title, *table, *layout.sentences([*doubts, *moved])]


def _format_changes(moves: dict[str, float], as_text: Callable[[str], str] = str) -> str:
    return ", ".join(f"{as_text(query)} ({change:+.4f})" for query, change in moves.items())


def _query_rows(evaluation: Evaluation, result: Result) -> Iterator[tuple[Any, ...]]:
    columns = [scores.tolist() for scores in evaluation.per_query(result).values()]
    return zip(evaluation.queries(), *columns, strict=True)


def _by_query(evaluation: Evaluation, result: Result) -> dict[str, dict[str, float]]:
    queries = evaluation.queries()
    return {name: dict(zip(queries, s.tolist(), strict=True)) for name, s in evaluation.per_query(result).items()}


def _print_trec(evaluation: Evaluation, per_query: bool) -> None:
    choices = evaluation.choices
    labels = [trec_label(name, choices[name]) if name in choices else name for name in evaluation.results[0].means]
    for result in evaluation.results:
        if len(evaluation.results) > 1:
            print(f"{'runid':<22}\tall\t{result.name}")
        rows = _query_rows(evaluation, result) if per_query else ()
        for query, *scores in [*rows, ("all", *result.means.values())]:
            # The measures of a whole run come last, and a query has none.
            sys.stdout.writelines(f"{name:<22}\t{query}\t{s:.4f}\n" for name, s in zip(labels, scores, strict=False))


def _print_json(value: object) -> None:
    print(json.dumps(value, ensure_ascii=False, indent=2))


def _print_csv(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    import pyarrow as pa

    from serpmart.publish.export import save

    table = pa.table([pa.array(column) for column in zip(*rows, strict=True)], names=header)
    with connect() as db:
        db.execute("set preserve_insertion_order = true")
        save(db, db.from_arrow(table), "csv", None)
