"""Faults that a user can fix. The CLI prints them without a traceback and Airflow doesn't retry them."""

from collections.abc import Iterable
from difflib import get_close_matches


class SerpmartError(Exception):
    exit_code = 1


class DataError(SerpmartError):
    """Input was refused, or a day was blocked."""


class MirrorError(SerpmartError):
    """The lake is published, but the mirror or a destination is behind it. The text holds no secret and no row."""


class UsageError(SerpmartError):
    """A wrong argument or setting."""

    exit_code = 2


def is_full_disk(error: BaseException) -> bool:
    """Whether an error means that the disk is full. It is found by its text, as each library has its own type.

    SQLite reports a quota only as an I/O error.
    """
    signs = ("No space left on device", "Disk quota exceeded", "File too large", "disk is full", "disk I/O error")
    return any(sign in str(error) for sign in signs)


def is_damaged_file(error: BaseException) -> bool:
    """Whether a reader's error names a stored file, or is one that only damaged data gives."""
    signs = (".parquet", "warehouse.duckdb", "Parquet magic", "thrift", "TProtocol", "ZSTD", "Corrupt", "is malformed")
    return not isinstance(error, PermissionError) and any(sign in str(error) for sign in signs)


def did_you_mean(word: str, known: Iterable[str]) -> str:
    """A sentence to append to a message, or nothing where no known word is near."""
    nearest = get_close_matches(word, list(known), n=1)
    return f" Did you mean '{nearest[0]}'?" if nearest else ""


def format_count(count: int, thing: str) -> str:
    return f"{count:,} {thing}{'' if count == 1 else 's'}"
