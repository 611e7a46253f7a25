"""Printing an evaluation."""

import json
import sys
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict
from operator import attrgetter
from typing import TYPE_CHECKING, Any

from serpmart.engines.duck import connect
from serpmart.metrics.ranking.names import trec_label
from serpmart.offline.evaluation import Evaluation, Result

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
}


def print_scores(evaluation: Evaluation, style: str, per_query: bool) -> None:
    results, metrics = evaluation.results, list(evaluation.choices)
    if style == "trec":
        _print_trec(evaluation, per_query)
    elif style == "json":
        _print_json({r.name: _by_query(evaluation, r) if per_query else r.means for r in results})
    else:
        write = _print_csv if style == "csv" else _print_table
        if per_query:
            write(["run", "query", *metrics], ([r.name, *row] for r in results for row in _query_rows(evaluation, r)))
        if per_query and style == "table":
            print()
        if not per_query or style == "table":
            write(["run", "queries", *metrics], ([r.name, evaluation.query_count, *r.means.values()] for r in results))


def print_comparisons(rows: "Sequence[Comparison]", style: str) -> None:
    records = [asdict(row) for row in rows]
    if style == "json":
        _print_json(records)
    elif style == "csv":
        _print_csv(
            list(records[0]), ([_format_changes(v) if isinstance(v, dict) else v for v in r.values()] for r in records)
        )
    else:
        for run in dict.fromkeys(row.run for row in rows):
            _print_comparison([row for row in rows if row.run == run])


def _print_comparison(rows: "Sequence[Comparison]") -> None:
    first = rows[0]
    overlap = _format_cell(first.rank_biased_overlap)
    print(f"\n{_format_cell(first.run)} against the first run (rank-biased overlap {overlap})")
    _print_table(list(_COMPARISON_FIELDS), map(attrgetter(*_COMPARISON_FIELDS.values()), rows))
    for heading, moves in (("improved", first.most_improved), ("worsened", first.most_worsened)):
        if moves:
            print(f"Most {heading} by {first.metric}: {_format_cell(_format_changes(moves))}")


def _format_changes(moves: dict[str, float]) -> str:
    return ", ".join(f"{query} ({change:+.4f})" for query, change in moves.items())


def _query_rows(evaluation: Evaluation, result: Result) -> Iterator[tuple[Any, ...]]:
    columns = [scores.tolist() for scores in evaluation.per_query(result).values()]
    return zip(evaluation.queries(), *columns, strict=True)


def _by_query(evaluation: Evaluation, result: Result) -> dict[str, dict[str, float]]:
    queries = evaluation.queries()
    return {name: dict(zip(queries, s.tolist(), strict=True)) for name, s in evaluation.per_query(result).items()}


def _print_trec(evaluation: Evaluation, per_query: bool) -> None:
    labels = [trec_label(label, choice) for label, choice in evaluation.choices.items()]
    for result in evaluation.results:
        if len(evaluation.results) > 1:
            print(f"{'runid':<22}\tall\t{result.name}")
        rows = _query_rows(evaluation, result) if per_query else ()
        for query, *scores in [*rows, ("all", *result.means.values())]:
            sys.stdout.writelines(f"{name:<22}\t{query}\t{s:.4f}\n" for name, s in zip(labels, scores, strict=True))


def _print_json(value: object) -> None:
    print(json.dumps(value, ensure_ascii=False, indent=2))


def _print_csv(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    import pyarrow as pa

    from serpmart.publish.export import save

    table = pa.table([pa.array(column) for column in zip(*rows, strict=True)], names=header)
    with connect() as db:
        db.execute("set preserve_insertion_order = true")
        save(db, db.from_arrow(table), "csv", None)


def _print_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    body = list(rows)
    is_text = [isinstance(cell, str) for cell in body[0]]
    lines = [[_format_cell(cell) for cell in row] for row in [header, *body]]
    widths = [max(map(_width, column)) for column in zip(*lines, strict=True)]
    for line in lines:
        gaps = [" " * (width - _width(cell)) for cell, width in zip(line, widths, strict=True)]
        print("  ".join(c + gap if left else gap + c for c, gap, left in zip(line, gaps, is_text, strict=True)))


def _format_cell(cell: object) -> str:
    """A cell as text. Control characters become spaces, so that a query can't send commands to the terminal."""
    if isinstance(cell, str):
        return cell if cell.isprintable() else "".join(letter if letter.isprintable() else " " for letter in cell)
    return "-" if cell is None else f"{cell:.4f}" if isinstance(cell, float) else str(cell)


def _width(text: str) -> int:
    """The number of terminal columns that the text takes."""
    return len(text) if text.isascii() else sum(1 + (unicodedata.east_asian_width(letter) in "WF") for letter in text)
