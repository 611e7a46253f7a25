"""What dbt has parsed and compiled, kept in the user's cache folder. A run works without it, only more slowly."""

import time
from contextlib import suppress
from pathlib import Path
from uuid import uuid4

from platformdirs import user_cache_path

_KEPT_SECONDS = 30 * 24 * 3600


def cache_file(name: str) -> Path:
    return user_cache_path("serpmart") / "dbt" / name


def keep(file: Path, content: bytes) -> None:
    """Write a file of the cache, and delete those that are old."""
    with suppress(OSError):  # the home folder may be read-only
        file.parent.mkdir(parents=True, exist_ok=True)
        draft = file.with_name(uuid4().hex)
        draft.write_bytes(content)
        draft.replace(file)
        for other in file.parent.iterdir():
            if other.stat().st_mtime < time.time() - _KEPT_SECONDS:
                other.unlink()
