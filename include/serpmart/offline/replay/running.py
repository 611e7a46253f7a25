"""One replay: from queries to a run, resuming where an earlier try stopped."""

import json
import time
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from dataclasses import asdict, dataclass, field
from pathlib import Path
from statistics import quantiles

import pyarrow as pa

from serpmart.base.errors import format_count
from serpmart.offline.replay.client import Answer, Failure, ask_all
from serpmart.offline.replay.queries import Query
from serpmart.offline.replay.system import Requests

# The index changes, so older answers would not belong in one run with new ones.
_KEPT_SECONDS = 24 * 3600
_SHOWN_CAUSES = 3
_SHOWN_CHARACTERS = 60
_RUN = pa.schema(
    {
        "query": pa.string(),
        "query_id": pa.string(),
        "item_id": pa.string(),
        "rank": pa.int32(),
        "latency_ms": pa.float64(),
    }
)


@dataclass
class Replay:
    queries: Sequence[Query]
    answers: dict[str, Answer] = field(default_factory=dict)  # by the text sent
    failures: list[Failure] = field(default_factory=list)

    def unanswered(self) -> list[str]:
        return list(dict.fromkeys(query.text for query in self.queries if query.text not in self.answers))

    def ask(self, requests: Requests, on_answer: Callable[[Answer], None] = lambda answer: None) -> None:
        """Send the queries that have no answer yet."""
        with closing(ask_all(requests, self.unanswered())) as outcomes:
            for outcome in outcomes:
                if isinstance(outcome, Failure):
                    self.failures.append(outcome)
                else:
                    self.answers[outcome.text] = outcome
                    on_answer(outcome)

    def rows(self) -> pa.Table:
        """A query that found nothing has one row, with no item."""
        rows = [
            (query.name, query.id, item, item and rank, answer.latency_ms)
            for query in self.queries
            for answer in [self.answers[query.text]]
            for rank, item in enumerate(answer.items or [None], 1)
        ]
        return pa.table(list(map(list, zip(*rows, strict=True))), _RUN)

    def summary(self) -> str:
        answers = [self.answers[query.text] for query in self.queries]
        latencies = [answer.latency_ms for answer in answers]
        shares = quantiles(latencies * (2 if len(latencies) == 1 else 1), n=100, method="inclusive")
        return (
            f"{len(answers):,} {'query' if len(answers) == 1 else 'queries'}, "
            f"{sum(not answer.items for answer in answers):,} with no results. "
            f"Latency: median {shares[49]:,.0f} ms, p95 {shares[94]:,.0f} ms, slowest {max(latencies):,.0f} ms."
        )

    def faults(self) -> list[str]:
        """How many queries have no answer, then the commonest causes, each with a query."""
        unsent = len(self.unanswered()) - len(self.failures)
        stopped = f", and {unsent:,} more were not sent" * bool(unsent)
        examples = {failure.cause: failure.text[:_SHOWN_CHARACTERS] for failure in reversed(self.failures)}
        causes = Counter(failure.cause for failure in self.failures).most_common(_SHOWN_CAUSES)
        return [
            f"{len(self.failures):,} of {len(self.queries):,} queries failed{stopped}.",
            *(f"{format_count(count, 'time')}, as for {examples[cause]!r}: {cause}." for cause, count in causes),
        ]


@contextmanager
def resuming(replay: Replay, requests: Requests, file: Path) -> Iterator[Callable[[Answer], None]]:
    """Give the replay the recent answers of the same system that `file` holds, and return a function to add more."""
    digest, lines = requests.digest(), file.read_bytes().splitlines() if file.exists() else []
    for line in lines:
        with suppress(ValueError, KeyError, TypeError):  # A crash may have cut the line.
            saved = json.loads(line)
            if saved["system"] == digest and time.time() - saved["at"] < _KEPT_SECONDS:
                replay.answers[saved["answer"]["text"]] = Answer(**saved["answer"])
    with file.open("a", buffering=1) as stream:
        stream.write("\n" * bool(lines))
        yield lambda answer: print(
            json.dumps({"system": digest, "at": time.time(), "answer": asdict(answer)}), file=stream
        )
