"""How far a run has come."""

from typing import NamedTuple


class Progress(NamedTuple):
    step: str
    days_done: int = 0
    # All the days that the run builds. 0 until it has planned them.
    days: int = 0
    # The share of the work that is done, from 0 to 1. It includes the finished steps of unfinished days.
    share: float = 0
