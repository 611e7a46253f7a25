"""Updating a PostgreSQL schema to match the manifest, within the caller's transaction.

Tables are altered and their rows deleted, never dropped or truncated, so users' views survive and no reader waits.
No session state is kept between transactions, as a pooler may give each one another session.
"""

from io import BytesIO
from typing import Any

import psycopg
from psycopg.sql import Literal
from psycopg.types.json import Jsonb

from serpmart.base.errors import UsageError
from serpmart.base.tables import Column, Table, Type
from serpmart.engines.sql import identifier, is_in
from serpmart.publish.manifest import WHOLE, Manifest, StoredTable
from serpmart.publish.scan import open_duck, scan
from serpmart.workspace import Workspace

_TYPES: dict[Type, str] = {
    "string": "text",
    "int": "integer",
    "bigint": "bigint",
    "double": "double precision",
    "boolean": "boolean",
    "date": "date",
    "timestamp": "timestamptz",
    "list": "jsonb",
    "map": "jsonb",
}
_BATCH_ROWS = 50_000


class Mirror:
    def __init__(self, db: psycopg.Connection[Any], workspace: Workspace) -> None:
        self._db = db
        self._workspace = workspace
        self._settings = workspace.settings.publish.postgres
        self._schema = identifier(self._settings.schema_name)
        # What each table holds. It lives beside the tables, so that it is committed and restored with them.
        self._progress = f"{self._schema}._serpmart_mirror"

    def catch_up(self) -> None:
        self._lock()
        manifest = Manifest.read(self._workspace.lake)
        mirrored = self._read_progress(manifest.lake_id)
        self._identify_replicated_rows()
        marts = manifest.marts()
        for name, stored in marts.items():
            before, wanted = mirrored.get(name), _progress_of(stored)
            if before != wanted:
                self._update_table(stored, before)
                self._write_progress(name, manifest.lake_id, wanted)
        for name in mirrored.keys() - marts.keys():
            # The table is no longer updated, so it would keep retracted rows and forgotten users.
            self._db.execute(f"delete from {self._name(name)}")
            self._write_progress(name, manifest.lake_id, mirrored[name] | {"stamps": {WHOLE: "emptied"}})

    def grant_reader(self, name: str) -> None:
        self._lock()
        role = identifier(name)
        if not self._db.execute("select 1 from pg_roles where rolname = %s", [name]).fetchone():
            self._db.execute(f"create role {role} nologin")
        self._db.execute(f"grant usage on schema {self._schema} to {role}")
        for (table,) in self._db.execute(f"select name from {self._progress} where to_regclass(path) is not null"):
            self._db.execute(f"grant select on {self._name(table)} to {role}")

    def set_password(self, name: str, password: str) -> None:
        self._lock()
        # Hashed here, because the server may log statements.
        verifier = self._db.pgconn.encrypt_password(password.encode(), name.encode(), b"scram-sha-256").decode()
        self._db.execute(f"alter role {identifier(name)} login password {self._text(verifier)}")

    def _lock(self) -> None:
        self._db.execute("select pg_advisory_xact_lock(hashtext(%s))", [self._progress])
        # A change of columns waits for running queries, and new queries wait for it.
        self._db.execute("set local lock_timeout = '10s'")

    def _identify_replicated_rows(self) -> None:
        """Set a full replica identity, without which a replicated table refuses deletes. Keys may be NULL."""
        unidentified = f"""
            select name from {self._progress} join pg_class on pg_class.oid = to_regclass(path)
            where relreplident in ('d', 'n')
                and not exists (select from pg_index where indrelid = pg_class.oid and indisprimary)
                and name in (select tablename from pg_publication_tables where schemaname = %s)"""
        for (name,) in self._db.execute(unidentified, [self._settings.schema_name]).fetchall():
            self._db.execute(f"alter table {self._name(name)} replica identity full")

    def _read_progress(self, lake_id: str) -> dict[str, dict[str, Any]]:
        # `if not exists` would need the right to create schemas even where an administrator has made this one.
        if not self._db.execute("select 1 where to_regnamespace(%s) is not null", [self._schema]).fetchone():
            self._db.execute(f"create schema {self._schema}")
        columns = "name text primary key, path text, lake_id text, holds jsonb"
        self._db.execute(f"create table if not exists {self._progress} ({columns})")
        rows = self._db.execute(
            f"select name, lake_id, holds from {self._progress} where to_regclass(path) is not null"
        )
        mirrored = {}
        for name, owner, holds in rows:
            if owner != lake_id:
                raise UsageError(
                    f"The schema {self._schema} mirrors another workspace. Set publish.postgres.schema_name, or to "
                    f"replace its rows with this workspace's, run: update {self._progress} set lake_id = '{lake_id}'"
                )
            mirrored[name] = holds
        return mirrored

    def _write_progress(self, name: str, lake_id: str, holds: dict[str, Any]) -> None:
        self._db.execute(
            f"insert into {self._progress} values (%s, %s, %s, %s) "
            "on conflict (name) do update set lake_id = excluded.lake_id, holds = excluded.holds",
            [name, self._name(name), lake_id, Jsonb(holds)],
        )

    def _update_table(self, stored: StoredTable, before: dict[str, Any] | None) -> None:
        table, wanted = stored.table, _progress_of(stored)
        name = self._name(table.name)
        days: list[str] | None = None
        if before is None:
            self._db.execute(f"create table {name} ({', '.join(map(_definition, table.columns))})")
            self._db.execute(f"alter table {name} replica identity full")  # now, while no reader holds a lock
        elif before["types"] != wanted["types"] or before["stamps"].get(WHOLE) != stored.stamps.get(WHOLE):
            self._db.execute(f"delete from {name}")
            self._alter_columns(table, before["types"])
        else:
            days = sorted({day for day, _ in before["stamps"].items() ^ stored.stamps.items()})
            if days:
                self._db.execute(f"delete from {name} where {is_in(identifier(str(table.day_column)), days)}")
        if days != []:
            self._copy(stored, days)
        if before is None and table.day_column:
            self._db.execute(f"create index on {name} ({identifier(table.day_column)})")
        if before is None or before["comments"] != wanted["comments"]:
            comments = [f"comment on table {name} is {self._text(table.description)}"]
            for column in table.columns:
                comments += [f"comment on column {name}.{identifier(column.name)} is {self._text(column.description)}"]
            self._db.execute(";".join(comments))

    def _alter_columns(self, table: Table, before: dict[str, Type]) -> None:
        alter = f"alter table {self._name(table.name)}"
        for column in table.columns:
            if column.name not in before:
                self._db.execute(f"{alter} add column if not exists {_definition(column)}")
            elif before[column.name] != column.type:
                self._db.execute(
                    f"{alter} alter column {identifier(column.name)} type {_TYPES[column.type]} using null"
                )
        for name in before.keys() - table.column_names:
            try:
                with self._db.transaction():
                    self._db.execute(f"{alter} drop column if exists {identifier(name)}")
            except psycopg.errors.DependentObjectsStillExist:
                continue  # A user's view reads it, so it stays, as NULL.

    def _copy(self, stored: StoredTable, days: list[str] | None) -> None:
        from pyarrow import csv

        table = stored.table
        names = ", ".join(map(identifier, table.column_names))
        with open_duck(self._workspace) as engine:
            rows = scan(engine, self._workspace.lake, stored, days and set(days))
            rows = f"select {', '.join(map(_as_copied, table.columns))} from ({rows})"
            if days:
                rows += f" where {is_in(identifier(str(table.day_column)), days)}"
            with self._db.cursor().copy(f"copy {self._name(table.name)} ({names}) from stdin (format csv)") as copy:
                for batch in engine.db.sql(rows).to_arrow_reader(_BATCH_ROWS):
                    text = BytesIO()
                    csv.write_csv(batch, text, csv.WriteOptions(include_header=False))
                    copy.write(text.getvalue())

    def _name(self, table: str) -> str:
        return f"{self._schema}.{identifier(table)}"

    def _text(self, text: str) -> str:
        return Literal(text).as_string(self._db)


def _progress_of(stored: StoredTable) -> dict[str, Any]:
    table = stored.table
    comments = {"": table.description} | {column.name: column.description for column in table.columns}
    return {"types": {c.name: c.type for c in table.columns}, "comments": comments, "stamps": stored.stamps}


def _definition(column: Column) -> str:
    return f"{identifier(column.name)} {_TYPES[column.type]}"


def _as_copied(column: Column) -> str:
    """The SQL for a column's values without NUL characters, which PostgreSQL cannot store."""
    name = identifier(column.name)
    if column.type == "string":
        return f"replace({name}, chr(0), '')"
    if column.type in ("list", "map"):
        return rf"regexp_replace(to_json({name}), '(\\\\)|\\u0000', '\1', 'g')"
    return name
