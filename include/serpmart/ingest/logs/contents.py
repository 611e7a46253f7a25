"""The rows that one file gives each input: as they are, or through its folder's SELECTs."""

from collections.abc import Iterator
from contextlib import ExitStack
from functools import cached_property

import duckdb

from serpmart.base.errors import DataError
from serpmart.ingest.logs.folders import Folder
from serpmart.ingest.logs.selects import Reshaping, closed_database
from serpmart.readers.archives import Member
from serpmart.readers.content import Content, fold
from serpmart.readers.reading import open_content
from serpmart.workspace import Workspace


class Contents(ExitStack):
    """Opens the files of one folder. Close it when their rows have been read."""

    def __init__(self, workspace: Workspace, db: duckdb.DuckDBPyConnection, folder: Folder) -> None:
        super().__init__()
        self._workspace, self._db, self._folder = workspace, db, folder

    def of(self, member: Member, file_name: str) -> Iterator[tuple[str, Content]]:
        """Yield each input, or "ubi", with its rows. Read them before the next is yielded."""
        folder = self._folder
        if not folder.selects:
            yield folder.name, open_content(self._db, member.path, folder.wanted(folder.name), folder.row_reading)
            return
        reshaping = Reshaping(self._select_db, member.path, member.full_name(file_name), folder.reading)
        if reshaping.has_columns:
            for name, query in folder.views.items():
                reshaping.add_view(folder.select_path(name), name, query)
            for input, query in folder.selects.items():
                yield input, reshaping.result(folder.select_path(input), query, folder.wanted(input).numbers)
        if faults := reshaping.faults():
            yield next(iter(folder.selects)), Content((), lambda: iter([faults]))

    def require_columns(self, input: str, content: Content) -> None:
        """Refuse a SELECT that lacks a required column. The reader's own advice, to map it, would not apply."""
        given = set(map(fold, content.names))
        missing = [name for name in self._folder.wanted(input).required if fold(name) not in given]
        if self._folder.selects and given and missing:
            raise DataError(f"{self._folder.select_path(input)} gives no column {', '.join(missing)}: add it there")

    @cached_property
    def _select_db(self) -> duckdb.DuckDBPyConnection:
        zone = self._folder.timezone or self._workspace.settings.timezone
        return self.enter_context(closed_database(self._workspace, zone))
