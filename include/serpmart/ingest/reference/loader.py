"""Storing the files of the catalogue or the blocklist that changed, and reporting their faults."""

from datetime import date

from duckdb import DuckDBPyConnection

from serpmart.base.errors import DataError
from serpmart.engines.sql import literal
from serpmart.ingest.inbox import Inbox, InboxFile, snapshot_day
from serpmart.ingest.reference.rows import read_blocklist, read_items
from serpmart.ingest.report import IngestReport
from serpmart.readers.archives import Member, naming, unpacked
from serpmart.storage.ledger import Ledger
from serpmart.storage.raw_store import scratch
from serpmart.storage.reference.prices import find_prices
from serpmart.storage.reference.store import FOREVER, Input, Store
from serpmart.storage.reference.timeline import Files, with_content
from serpmart.workspace import Workspace

_FEW_FAULTS = 10
_KEPT = "select * from delivered where rejection is null"
_CHANGED_AT = "coalesce(updated_at, created_at)"


class Loader:
    def __init__(
        self,
        workspace: Workspace,
        db: DuckDBPyConnection,
        inbox: Inbox,
        store: Store,
        name: Input,
        report: IngestReport,
    ) -> None:
        self._settings, self._inbox, self._store, self._name = workspace.settings.inputs, inbox, store, name
        self._shelf, self._report, self._defined = store.shelf(name), report, workspace.settings.definitions
        self._db, self._scratch = db, scratch(Ledger(workspace))
        self._scratch.mkdir(exist_ok=True)
        self._files = Files(self._db, store.folder, name)

    def load(self, unit: str, files: list[InboxFile], day: date | None) -> bool:
        """Store an undated file or a day's files in place of what they held before, unless one is refused."""
        self._db.execute("drop table if exists delivered")
        attributes = set(self._store.manifest.attributes)
        for file in files:
            try:
                with self._inbox.local(file) as path, unpacked(path, self._scratch) as members:
                    for member in members:
                        with naming(member):
                            attributes.update(self._read(member, file.name))
                if day and file is files[-1] and self._name == "items" and not self._count(_KEPT):
                    raise DataError("its day's snapshot has no items")
            except (DataError, OSError) as error:
                before = "What it held before stays in force." if unit in self._shelf.seen else ""
                before = f"No file of {day} was taken, and the {self._name} stay as they were." if day else before
                self._report.refuse_reference(self._name, f"inbox/{file.name} was refused: {error}. {before}".strip())
                return False
        self._store.manifest.attributes = sorted(attributes)
        self._report_rows(unit, len(files))
        self._db.execute(f"create or replace temp table kept as {with_content(self._name, _KEPT)}")
        if day:
            self._put_snapshot(day)
            self._shelf.snapshot_files[day] = [file.name for file in files]
        else:
            self._put_file(unit)
        if self._name == "items":
            indexed = (
                f"select item_id, indexed_at, {_CHANGED_AT} as changed_at from ({_KEPT}) where indexed_at is not null"
            )
            manifest, indexing = self._store.manifest, Files(self._db, self._store.folder, "indexing")
            self._db.execute(f"create or replace temp table indexed as {with_content('indexing', indexed)}")
            source = unit if day else None
            manifest.indexing = indexing.add_changes(manifest.indexing, "from indexed", "indexed_at.us", source)
        return True

    def forget(self, unit: str) -> None:
        """Remove the undated rows of a file that has left the inbox. Snapshots and changes are history, and stay."""
        if file := self._shelf.undated.pop(unit, None):
            others = self._files.scan(self._shelf.undated.values())
            if lost := self._count(f"from ({self._files.scan([file])}) anti join ({others}) using (content)"):
                self._report.warnings.append(f"inbox/{unit} is gone, so {lost:,} of its rows no longer hold.")

    def warn_of_conflicting_rows(self) -> None:
        if self._name != "items":
            return
        undated = f"from ({self._files.scan(self._shelf.undated.values())}) where removed_at is null"
        conflicts = f"select item_id from ({undated}) group by item_id having min(content) <> max(content)"
        if items := self._count(conflicts):
            self._report.warnings.append(
                f"inbox/items: {items:,} items have different undated rows, and only one of each "
                "is used. Put each dump in a dated folder (items/2026-12-01/), or give the rows an updated_at."
            )

    def warn_of_unknown_prices(self) -> None:
        if self._name == "items" and None in find_prices(self._db, self._store, self._defined).rates.values():
            self._report.warnings.append(
                "inbox/items: prices can't all be put in one currency, so some or all are unknown. "
                "Set definitions.currency, and definitions.exchange_rates for each other currency."
            )

    def _read(self, member: Member, file_name: str) -> list[str]:
        """Add a file's rows to the table `delivered`, and return the catalogue attributes that it has."""
        if snapshot_day(f"/{member.name}") not in (None, snapshot_day(file_name)):
            raise DataError("it is in a dated folder of the archive. Unpack it, or put the archive in that folder")
        reading, attributes = self._settings.reading(self._name), []
        if self._name == "items":
            attributes = read_items(self._db, member.path, reading)
        else:
            read_blocklist(self._db, member.path, reading, self._store.manifest.attributes)
        first = "min((row_number, fault)) filter (where fault is not null)"
        counts = f"select count(*), count(fault), count(rejection), {first} from parsed"
        ((rows, faulty, rejected, example),) = self._db.sql(counts).fetchall()
        if faulty > max(_FEW_FAULTS, rows * self._settings.unreadable_share) or 0 < rows == rejected:
            row, fault = example
            raise DataError(f"{faulty:,} of its {rows:,} rows are unreadable. In row {row:,}, {fault}")
        rows_of_file = f"select *, {literal(member.full_name(file_name))} as file from parsed"
        self._db.execute(f"create temp table if not exists delivered as {rows_of_file} limit 0")
        self._db.execute(f"insert into delivered {rows_of_file}; drop table parsed")
        return attributes

    def _report_rows(self, unit: str, files: int) -> None:
        rejects = "select file, rejection as reason, text as row_text from delivered where rejection is not null"
        self._report.files += files
        self._report.rows_read += self._count("from delivered")
        self._report.rows_rejected += self._count(rejects)
        _keep(self._shelf.rejects, unit, self._files.write(rejects))
        faults = self._db.sql("""
            select min(file), fault, bool_or(rejection is not null), count(*), arg_min(row_number, (file, row_number))
            from delivered where fault is not null group by fault order by fault""")
        for file, fault, is_rejected, rows, first in faults.fetchall():
            outcome = "rejected" if is_rejected else "kept"
            self._report.warnings.append(f"inbox/{file}: {fault}. Rows {outcome}: {rows:,}, from row {first:,}.")

    def _put_snapshot(self, day: date) -> None:
        before, now = self._count(self._files.since(self._shelf.snapshots, FOREVER)), self._count("from kept")
        if 2 * now < before:
            self._report.warnings.append(
                f"inbox/{self._name}: the folder of {day} has {now:,} rows where the latest had {before:,}. A dated "
                "folder is a full snapshot, so what it leaves out no longer holds from that day."
            )
        self._files.put_snapshot(self._shelf, day, "from kept")

    def _put_file(self, name: str) -> None:
        undated = "from kept"
        if self._name == "items" and self._count("from kept where updated_at is not null"):
            changes = f"from kept where {_CHANGED_AT} is not null"
            self._shelf.changes = self._files.add_changes(self._shelf.changes, changes, f"({_CHANGED_AT}).us", name)
            undated += f" where {_CHANGED_AT} is null"
        elif name in self._shelf.undated and not self._count(undated):
            self._report.warnings.append(f"inbox/{name} is now empty, so none of its earlier rows hold.")
        _keep(self._shelf.undated, name, self._files.write(undated))

    def _count(self, rows: str) -> int:
        return self._db.sql(f"select count(*) from ({rows})").fetchall()[0][0]


def _keep(files: dict[str, str], unit: str, file: str | None) -> None:
    if file:
        files[unit] = file
    else:
        files.pop(unit, None)
