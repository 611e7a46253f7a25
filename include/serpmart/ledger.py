"""The ledger: which deliveries were read, and which stored files hold rows of which times."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import date
from pathlib import Path


@dataclass(frozen=True)
class Piece:
    """A stored file's rows within one span of at most 24 hours."""

    input: str  # a key of raw.LOG_TABLES, or "runs"
    path: Path
    first_us: int  # true instants, both inclusive, each the time of a real row
    last_us: int
    rows: int
    has_logins: bool = False  # some row has both a client_id and a user_id
    has_sessions: bool = False  # some search has a session_id
    event_types: Mapping[str, int] = field(default_factory=dict)  # rows of each type


@dataclass(frozen=True)
class Snapshot:
    """The ledger at one moment."""

    version: int  # grows with every change to the stored rows
    pieces: list[Piece]
    rejected: Mapping[tuple[date, str], int]  # rows by day and input
