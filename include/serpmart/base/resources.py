"""The folders that ship beside the code: `dags`, `dbt_project` and `expectations`."""

from pathlib import Path

_PACKAGE = Path(__file__).resolve().parents[1]


def shipped(folder: str) -> Path:
    """A wheel holds them inside the package; a checkout has them at its top level."""
    in_wheel = _PACKAGE / "_shipped" / folder
    return in_wheel if in_wheel.is_dir() else _PACKAGE.parents[1] / folder
