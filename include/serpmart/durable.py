"""Writing files so that a crash or a power cut leaves the old one or the new one."""

import json
import os
from pathlib import Path
from typing import Any


def flush(path: Path) -> None:
    """Wait until a file, or a folder's list of names, is on disk."""
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


def swap_in(draft: Path, path: Path) -> None:
    flush(draft)
    draft.replace(path)
    flush(path.parent)


def write_json(path: Path, content: Any) -> None:
    draft = path.with_suffix(".draft")
    draft.write_text(json.dumps(content, separators=(",", ":")), encoding="utf-8")
    swap_in(draft, path)


def read_json(path: Path) -> Any:
    """None where there is no such file."""
    return json.loads(path.read_bytes()) if path.exists() else None
