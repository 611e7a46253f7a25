"""The folders that ship beside the code: `dags`, `dbt_project`, `expectations` and the mappings in `examples`."""

from pathlib import Path

_PACKAGE = Path(__file__).resolve().parents[1]


def shipped(folder: str) -> Path:
    """The path of a shipped folder: inside the package in a wheel, or at the top of a checkout."""
    in_wheel = _PACKAGE / "_shipped" / folder
    return in_wheel if in_wheel.is_dir() else _PACKAGE.parents[1] / folder
