"""Grading pairs with a model, within a budget and through a cache."""

import hashlib
import json
import sqlite3
from collections.abc import Callable, Generator, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Protocol

from platformdirs import user_cache_path

from serpmart.base.durable import swap_in
from serpmart.base.errors import UsageError
from serpmart.offline.judging.pairs import Pair
from serpmart.readers.rankings.roles import MODEL_COLUMN

# A query's text and an item's.
Question = tuple[str, str]
Answers = Generator[tuple[Question, float], None, None]


class Judge(Protocol):
    model: str
    # Everything besides the question that can change an answer.
    identity: str

    def cost(self, questions: Sequence[Question]) -> str:
        """A sentence on what answering would take."""

    def answer(self, questions: Sequence[Question]) -> Answers:
        """Yield relevance from 0 to 1. If any question gets no answer, raise DataError after yielding the others."""


class Cache:
    """A judge's answers. Only digests of the texts are stored."""

    def __init__(self, db: sqlite3.Connection, judge: Judge) -> None:
        self._db, self._judge = db, judge

    def get(self, question: Question) -> float | None:
        row = self._db.execute("select relevance from answers where digest = ?", [self._digest(question)]).fetchone()
        return row[0] if row else None

    def fill(self, questions: Sequence[Question], on_answer: Callable[[], None]) -> None:
        """Ask the judge, and store each answer as it comes, so that an interrupted run keeps them."""
        with closing(self._judge.answer(questions)) as answers:
            for question, relevance in answers:
                self._db.execute("replace into answers values (?, ?)", [self._digest(question), relevance])
                on_answer()

    def _digest(self, question: Question) -> bytes:
        return hashlib.sha256(json.dumps([self._judge.identity, *question]).encode()).digest()


@contextmanager
def open_cache(judge: Judge) -> Iterator[Cache]:
    path = user_cache_path("serpmart", ensure_exists=True) / "grades.sqlite"
    with closing(sqlite3.connect(path, timeout=60, isolation_level=None)) as db:
        db.execute("create table if not exists answers (digest blob primary key, relevance real)")
        yield Cache(db, judge)


class GradeFile:
    """JSON Lines of model-labelled grades. Saving keeps the grades of other pairs that the file already has."""

    def __init__(self, path: Path, columns: Mapping[str, str]) -> None:
        """`columns` has the user's names for columns, where the inbox needs them."""
        if path.suffix != ".jsonl":
            raise UsageError(f"Grades are written as JSON Lines, so {path} must end in .jsonl.")
        self.path, self._columns = path, columns
        query, item = (columns.get(name, name) for name in ("query", "item_id"))
        try:
            rows = (
                [json.loads(line) for line in path.read_bytes().splitlines() if line.strip()] if path.exists() else []
            )
            self._rows = {(row[query], row[item]): row for row in rows}
            is_ours = all(row[MODEL_COLUMN] for row in rows)
        except (ValueError, KeyError, TypeError):
            is_ours = False
        if not is_ours:
            raise UsageError(f"{path} holds something other than a model's grades. Name another file with -o.")

    def save(self, grades: Mapping[Pair, int], model: str) -> None:
        for pair, grade in grades.items():
            row = {"query": pair.query, "query_id": pair.query_id, "item_id": pair.item_id, "grade": grade}
            named = {self._columns.get(name, name): value for name, value in row.items() if value is not None}
            self._rows[pair.query, pair.item_id] = named | {MODEL_COLUMN: model}
        self.path.parent.mkdir(parents=True, exist_ok=True)
        lines = (json.dumps(row, ensure_ascii=False) + "\n" for _, row in sorted(self._rows.items()))
        draft = self.path.with_suffix(".tmp")  # The inbox ignores this ending.
        draft.write_text("".join(lines), encoding="utf-8")
        swap_in(draft, self.path)
