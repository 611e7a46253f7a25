"""Reading judgments and runs from files, frames and dicts."""

import os
import shutil
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias

import duckdb

from serpmart.base.errors import DataError, UsageError
from serpmart.readers.rankings import plain, trec
from serpmart.readers.rankings.roles import Role

if TYPE_CHECKING:
    import pandas as pd

    from serpmart.config.inputs import Reading
    from serpmart.readers.rankings.tables import Columns

Source: TypeAlias = "str | os.PathLike[str] | pd.DataFrame | Mapping[Any, Any]"


def is_path(source: object) -> bool:
    return isinstance(source, str | os.PathLike)


def name_of(source: Source, otherwise: str) -> str:
    """What messages call a source: its path, if it has one."""
    return str(source) if is_path(source) else otherwise


def _unpacked(path: Path, copies: ExitStack) -> Path:
    """The one data file of an archive, or the file itself."""
    with path.open("rb") as file:
        # Every archive's header has a zero byte. Plain text skips the import below, which is slow.
        if 0 not in file.read(512):
            return path
    from serpmart.readers.archives import unpacked

    first, *others = copies.enter_context(unpacked(path))
    if others:
        raise DataError(f"it holds {len(others) + 1} files, which may or may not belong together: unpack it")
    return first.path


class Reader:
    def __init__(
        self,
        db: duckdb.DuckDBPyConnection,
        scratch: Path,
        note: Callable[[str], None],
        reading: "Reading | None" = None,
    ) -> None:
        self._db = db
        self._scratch = scratch
        self._note = note
        self._reading = reading

    def read(self, source: Source, name: str, role: Role, store: Callable[[str, bool], object]) -> None:
        """Call `store` with a query of query, item_id, value and is_model, and whether it also has query_id.

        A failed call may be followed by another, so `store` must replace what it wrote. Errors start with `name`.
        """

        def store_plain(rows: str) -> None:
            store(f"select *, false as is_model from ({rows})", False)

        with self.opened(source, name) as given:
            if isinstance(given, Path):
                if layout := trec.layout_of(given, role, bool(self._reading and self._reading.header)):
                    return trec.read(self._db, given, layout, store_plain)
                if not self._reading and plain.read(self._db, given, role, store_plain):
                    return None
            from serpmart.readers.rankings import tabular

            return tabular.read(self._db, given, role, store, lambda text: self._note(f"{name}: {text}"), self._reading)

    def read_table(
        self, source: Source, name: str, columns: "Columns", store: Callable[[str, list[str]], object]
    ) -> None:
        """Read any other table, as `tables.read` does. Errors start with `name`."""
        from serpmart.readers.rankings import tables

        with self.opened(source, name) as given:
            tables.read(self._db, given, columns, store)

    @contextmanager
    def opened(self, source: Source, name: str) -> Iterator[Any]:
        """Give a frame or a dict as it is, and a path as a plain file. Errors in the block get `name` before them."""
        try:
            with ExitStack() as copies:
                if isinstance(source, str | os.PathLike):
                    source = _unpacked(self._readable_twice(Path(source)), copies)
                yield source
        except DataError as error:
            from serpmart.readers.content import SET_ENCODING

            # Outside a workspace there are no settings to change.
            cause = str(error)
            if not self._reading:
                cause = cause.replace(SET_ENCODING, "save it as UTF-8")
                cause = cause.replace("name its columns with the setting `header`", "add one")
            raise DataError(f"{name}: {cause.rstrip('.')}.") from None
        except duckdb.IOException as error:
            raise DataError(f"{name}: it is damaged or cut off: {error}") from None

    def _readable_twice(self, path: Path) -> Path:
        """Return a path that can be read many times. A pipe, such as /dev/stdin, is copied to a file."""
        if path.is_file():
            return path.absolute()
        if not path.exists() or path.is_dir():
            raise UsageError(f"There is no file {path}.")
        copy = self._scratch / "piped"
        with path.open("rb") as pipe, copy.open("wb") as file:
            shutil.copyfileobj(pipe, file)
        return copy
