"""The order in which marts are built. It follows from what each reads."""

from collections.abc import Iterator, Sequence
from graphlib import TopologicalSorter
from typing import TypeVar

from serpmart.marts.mart import DailyMart, DayContext, SpanningMart
from serpmart.marts.queries import queries, upstream

AnyMart = TypeVar("AnyMart", DailyMart, SpanningMart)


def in_build_order(context: DayContext, marts: Sequence[AnyMart]) -> Iterator[AnyMart]:
    """Yield each mart after those that it reads. Between marts, free the intermediates that are no longer needed."""
    waiting = {mart.table.name: mart for mart in marts}
    before = {name: upstream(reads_of(mart)) & waiting.keys() - {name} for name, mart in waiting.items()}
    TopologicalSorter(before).prepare()  # raises an error that names any cycle
    while waiting:
        yield waiting.pop(next(name for name in waiting if before[name].isdisjoint(waiting)))
        context.free_all_but(name for mart in waiting.values() for name in reads_of(mart))


def reads_of(mart: DailyMart | SpanningMart) -> list[str]:
    """Among a mart's reads, its own name also stands for its query. Another mart's name stands only for that table."""
    name = mart.table.name
    return [*mart.reads, *(queries()[name].reads if name in mart.reads and name in queries() else ())]
