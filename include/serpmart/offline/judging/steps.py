"""The steps of `serpmart judge`."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial

from rich.console import Console
from rich.progress import Progress

from serpmart.base.errors import DataError, UsageError, format_count
from serpmart.offline.judging.grading import GradeFile, Judge, open_cache
from serpmart.offline.judging.pairs import Pair


def with_texts(pairs: Sequence[Pair], texts: Mapping[str, str], note: Callable[[str], None]) -> list[Pair]:
    """The pairs that can be graded. An item with no text stays unjudged, since a grade of 0 would be a guess."""
    if pairs and all(pair.query_text.isdecimal() for pair in pairs):
        raise UsageError(
            f"The queries are ids such as {pairs[0].query_text}, and a judge needs their text. "
            "Give --queries, a table with query_id and query."
        )
    kept = [pair for pair in pairs if pair.item_id in texts]
    if missing := sorted({pair.item_id for pair in pairs} - texts.keys()):
        cause = f"There is no text for {format_count(len(missing), 'item')}, such as {missing[0]!r}"
        if not kept:
            raise DataError(f"{cause}. Check that the runs and the items spell ids alike.")
        note(f"{cause}. Their pairs stay unjudged.")
    return kept


def grade_pairs(
    judge: Judge,
    pairs: Sequence[Pair],
    texts: Mapping[str, str],
    output: GradeFile,
    *,
    top_grade: int,
    budget: int,
    note: Callable[[str], None],
    confirm: Callable[[], None],
) -> None:
    """Grade the first `budget` pairs that are not in the cache, and save all known grades, even on a failure."""
    questions = {pair: (pair.query_text, texts[pair.item_id]) for pair in pairs}
    with open_cache(judge) as cache:
        new = [question for question in dict.fromkeys(questions.values()) if cache.get(question) is None]
        asked = new[:budget]
        note(
            f"{format_count(len(pairs), 'pair')}: {len(asked):,} to grade now, {len(new) - len(asked):,} over the "
            f"budget, and {len(pairs) - len(new):,} cached or repeated."
        )
        if asked:
            note(judge.cost(asked))
            confirm()
        try:
            if asked:
                console = Console(stderr=True)
                with Progress(console=console, transient=True, disable=not console.is_terminal) as progress:
                    cache.fill(asked, partial(progress.advance, progress.add_task("Grading", total=len(asked))))
        finally:
            relevance = {pair: cache.get(question) for pair, question in questions.items()}
            if grades := {pair: round(top_grade * value) for pair, value in relevance.items() if value is not None}:
                output.save(grades, judge.model)
                note(f"Wrote {format_count(len(grades), 'model-labelled grade')} of 0 to {top_grade} to {output.path}.")
