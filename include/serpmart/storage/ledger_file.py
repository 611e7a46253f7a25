"""Opening the ledger's file: checking it, migrating it, and recovering it when it is lost, damaged or out of date.

The raw rows don't say which deliveries were retracted or which users were forgotten. So every write also puts a copy of
the ledger beside the raw files, named by its revision. A ledger that is older than the lake is never used.
"""

import logging
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from functools import lru_cache
from pathlib import Path

from serpmart.base.durable import read_json, write_bytes
from serpmart.base.errors import DataError, UsageError
from serpmart.storage.ledger_schema import MIGRATIONS, migrate, schema_version
from serpmart.workspace import Workspace

_DAMAGE = ("SQLITE_CORRUPT", "SQLITE_NOTADB", "SQLITE_ERROR", "SQLITE_READONLY_ROLLBACK")


class LedgerFile:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self.path = workspace.state / "ledger.sqlite"
        self._raw = workspace.state / "raw"

    @contextmanager
    def transaction(self) -> Iterator[sqlite3.Connection]:
        with closing(self._open()) as db:
            db.executescript("pragma foreign_keys = on; pragma secure_delete = on")
            changes = db.total_changes
            db.execute("begin")
            with db:
                yield db
                if has_changed := db.total_changes > changes:
                    db.execute("update counter set revision = revision + 1")
            if has_changed:
                self._copy(db)

    def repair_copy(self) -> None:
        """Write the copy again, whatever state it is in."""
        with closing(self._open()) as db:
            self._copy(db)

    @contextmanager
    def starting_again(self) -> Iterator[sqlite3.Connection]:
        """Edit what is left of the ledger, or an empty one, and save it as the one that the lake was built from."""
        id, version = self._published() or (None, 0)
        with self._workspace.lock("ledger"), closing(sqlite3.connect(":memory:", isolation_level=None)) as db:
            if source := next(filter(_inspect, [*reversed(self.copies()), self.path]), None):
                db.deserialize(source.read_bytes())
            migrate(db)
            db.executescript("pragma foreign_keys = on")
            yield db
            db.execute("update counter set id = coalesce(?, id), version = max(version, ?) + 1", [id, version])
            Path(f"{self.path}-journal").unlink(missing_ok=True)
            write_bytes(self.path, db.serialize())
            self._write_copy(db)

    def copies(self) -> list[Path]:
        """Return the copies, the newest last. There are several only after a crash or a restore."""
        return sorted(self._raw.glob(f"ledger-{'[0-9]' * 12}.sqlite"))

    def _open(self) -> sqlite3.Connection:
        # The lake and the copy are read first: another run may advance all three, and it starts with the ledger.
        published, copies = self._published(), self.copies()
        found = _inspect(self.path)
        if found and found[0] == len(MIGRATIONS) and copies and found[1] == _revision_of(copies[-1]):
            db = _connect(self.path)
        else:
            with self._workspace.reading_lock("ledger"):
                db = self._recover(published)
        id, version = db.execute("select id, version from counter").fetchone()
        if published and (version < published[1] or published[0] not in (id, None)):
            db.close()
            raise self._refusal("is older than the published days, or belongs to another workspace")
        return db

    def _recover(self, published: tuple[str | None, int] | None) -> sqlite3.Connection:
        """Open the newer of the ledger and its copy, with today's schema. A read-only workspace gets it in memory."""
        copy, found = max(self.copies(), default=None), _inspect(self.path)
        source = self.path if found else None
        if copy and (not found or found[1] < _revision_of(copy)):
            source = copy if _inspect(copy) else None
        if not source and (copy or published or any(self._raw.glob("*/*.parquet"))):
            raise self._refusal("is missing, damaged or out of date, and has no good copy")
        if not self._workspace.is_writable:
            db = sqlite3.connect(":memory:", isolation_level=None)
            if source:
                with closing(_connect(source)) as stored:
                    stored.backup(db)
            migrate(db)
            return db
        if source != self.path:
            Path(f"{self.path}-journal").unlink(missing_ok=True)
            write_bytes(self.path, source.read_bytes() if source else b"")
            if source:
                logging.getLogger(__name__).warning(f"{self.path} was lost, damaged or out of date, and is recovered.")
        db = _connect(self.path)
        migrate(db)
        self._write_copy(db)
        return db

    def _copy(self, db: sqlite3.Connection) -> None:
        with self._workspace.lock("ledger"):
            self._write_copy(db)

    def _write_copy(self, db: sqlite3.Connection) -> None:
        with db:
            db.execute("begin")
            (revision,) = db.execute("select revision from counter").fetchone()
            content = db.serialize()
        self._raw.mkdir(exist_ok=True)
        newest = self._raw / f"ledger-{revision:012}.sqlite"
        write_bytes(newest, content)
        for file in set(self._raw.glob("ledger-*")) - {newest}:
            file.unlink()

    def _published(self) -> tuple[str | None, int] | None:
        """The id and version of the ledger that the lake was last built from."""
        manifest = self._workspace.lake / "_manifest.json"
        return _read_published(manifest, _stamp(manifest))

    def _refusal(self, fault: str) -> DataError:
        advice = (
            "If there is no backup, `serpmart verify --accept-loss` builds the days again from the raw files and the "
            "inbox. It can't tell which files were retracted or which users were forgotten: give those commands again."
            if any(self._raw.glob("*/*.parquet"))
            else "If there is no backup, deliver all logs to a new workspace. This one's tables can still be read."
        )
        return DataError(
            f"{self.path} {fault}. The published days are unchanged. Restore the hidden folder .serpmart/ from the "
            f"backup or the place that lake/ came from (`cp -r old/*` leaves it out). {advice}"
        )


def _connect(path: Path) -> sqlite3.Connection:
    return sqlite3.connect(path, timeout=120, isolation_level=None)


def _revision_of(copy: Path) -> int:
    return int(copy.stem.removeprefix("ledger-"))


def _stamp(path: Path) -> tuple[int, ...]:
    """Return a value that changes with the file, so that a check is repeated only then."""
    stat = path.stat() if path.exists() else None
    return (stat.st_ino, stat.st_size, stat.st_ctime_ns) if stat else ()


def _inspect(path: Path) -> tuple[int, int] | None:
    """A ledger's schema version and revision, or None if it is missing, empty or damaged."""
    if not path.exists():
        return None
    try:
        with closing(_connect(path)) as db:
            db.execute("begin")
            version = schema_version(db)
            if not version or not _is_intact(path, db):
                return None
            if version > len(MIGRATIONS):
                raise UsageError(f"A newer serpmart wrote {path}. Upgrade serpmart; nothing was changed.")
            return version, db.execute("select revision from counter").fetchone()[0] if version > 1 else 0
    except UnicodeDecodeError:
        return None
    except sqlite3.DatabaseError as error:
        if getattr(error, "sqlite_errorname", "SQLITE_CORRUPT").startswith(_DAMAGE):
            return None
        raise


_intact: dict[Path, tuple[int, ...]] = {}


def _is_intact(path: Path, db: sqlite3.Connection) -> bool:
    stamp = _stamp(path)
    if _intact.get(path) != stamp and db.execute("pragma integrity_check(1)").fetchall() == [("ok",)]:
        _intact[path] = stamp
    return _intact.get(path) == stamp


@lru_cache(maxsize=8)
def _read_published(manifest: Path, stamp: tuple[int, ...]) -> tuple[str | None, int] | None:
    state = (read_json(manifest) or {}).get("state", {})
    versions = [day["built_from"][0] for day in state.get("days", {}).values()]
    return (state.get("ledger_id"), max(versions)) if versions else None
