"""Showing a run's progress on stderr: a bar in a terminal, and otherwise one short line for each step."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from serpmart.base.errors import format_count
from serpmart.pipeline.progress import Progress


@contextmanager
def progress_lines() -> Iterator[Callable[[Progress], None]]:
    started, last_line = time.monotonic(), ""

    def show(now: Progress) -> None:
        nonlocal last_line
        if (line := ", ".join(filter(None, [now.step, _days_done(now)]))) != last_line:
            print(f"{time.monotonic() - started:6.1f} s  {line}", file=sys.stderr, flush=True)
        last_line = line

    yield show


@contextmanager
def progress_bar() -> Iterator[Callable[[Progress], None]]:
    """The bar is erased at the end, so that only the summary stays."""
    from rich import progress
    from rich.console import Console

    step = progress.TextColumn("{task.description:<17}", markup=False)
    columns = step, progress.BarColumn(), "{task.fields[days]}", progress.TimeElapsedColumn()
    console = Console(stderr=True)
    with progress.Progress(*columns, console=console, transient=True, redirect_stdout=False) as bar:
        task = bar.add_task("Starting", total=None, days="")

        def show(now: Progress) -> None:
            total = 1 if now.days else None  # without a total, the bar only pulses
            bar.update(task, description=now.step, total=total, completed=now.share, days=_days_done(now), refresh=True)

        yield show


def _days_done(now: Progress) -> str:
    return f"{now.days_done:,} of {format_count(now.days, 'day')} done" if now.days else ""
