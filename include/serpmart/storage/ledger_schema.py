"""The ledger's tables. To change them, add a script to the end of MIGRATIONS, and never edit a released one."""

import sqlite3

# Paths are relative to the state folder, so that a workspace can move.
_FIRST = """
    create table counter (version integer not null, rows integer not null);
    insert into counter values (0, 0);

    -- A file now in the inbox, as it was last read: under which settings, and as which delivery or why not.
    create table seen (name text primary key, stamp text, settings text, delivery_id text, refusal text);
    -- Content that was accepted. `size` and `head` find it again as the start of a file that has grown.
    create table delivery (
        id text primary key, name text, size integer, head text, settings text,
        rows_read integer, rows_rejected integer, is_retracted integer not null default 0
    );
    create index delivery_by_head on delivery (head);
    create index delivery_by_name on delivery (name);
    create index seen_by_delivery on seen (delivery_id);
    -- An earlier version of a file, whose rows keep an old reading beside the new reading of its successor.
    create table stale (delivery_id text primary key references delivery (id) on delete cascade);
    -- Why the latest ingest refused files other than logs, which every ingest tries again.
    create table refused_reference (message text);

    -- A stored file, and what it holds. `sketch` samples its search ids, once they have been linked.
    create table file (
        number integer primary key, path text unique, input text, rows integer, sketch text
    );
    create table piece (
        path text references file (path) on delete cascade, has_zone integer, first_us integer, last_us integer,
        rows integer, has_logins integer, has_sessions integer, event_types text,
        -- For impressions without times: the file of searches that gives them this span.
        searches text references file (path) on delete cascade
    );
    create index piece_by_path on piece (path);
    create index piece_by_searches on piece (searches);
    create table holding (
        path text references file (path) on delete cascade, delivery_id text, rows integer
    );
    create index holding_by_path on holding (path);
    create index holding_by_delivery on holding (delivery_id);
    -- Rejected rows by quarter of an hour, which no zone's midnight cuts.
    create table rejected (
        path text references file (path) on delete cascade, input text, has_zone integer, logged_us integer,
        rows integer
    );
    create index rejected_by_path on rejected (path);

    -- A file that is no longer, or not yet, part of the store, and when it may be deleted.
    create table retired (path text primary key, until real);

    -- Salted digests of forgotten users' ids, and how far forgetting and the retention setting have come.
    create table forgotten (kind text, digest text, primary key (kind, digest)) without rowid;
    create table privacy (salt text, erasing_since integer, first_day text, needed_from_us integer);
    insert into privacy (salt) values (hex(randomblob(16)));
"""

_RECOVERY = """
    -- `revision` grows with every write, so it shows which of two copies is newer. `id` differs between workspaces.
    alter table counter add column revision integer not null default 0;
    alter table counter add column id text;
    update counter set id = (select substr(salt, 1, 8) from privacy);

    -- A stored file that is missing or damaged, and the deliveries in it that have not been read again since.
    alter table file add column is_lost integer not null default 0;
    create table lost (
        path text references file (path) on delete cascade, delivery_id text references delivery (id) on delete cascade
    );
"""

MIGRATIONS = [
    _FIRST,
    _RECOVERY,
    "drop table stale",
    # Every ingest writes these rows again. Those stored before start with `inbox/folder/` or `folder/`.
    """
    alter table refused_reference add column folder text;
    update refused_reference set folder = replace(message, 'inbox/', '');
    update refused_reference set folder = substr(folder, 1, instr(folder, '/') - 1)
    """,
]


def schema_version(db: sqlite3.Connection) -> int:
    """How many of the scripts have been applied."""
    return db.execute("pragma user_version").fetchone()[0]


def migrate(db: sqlite3.Connection) -> None:
    """Apply the missing scripts, all or none."""
    if scripts := MIGRATIONS[schema_version(db) :]:
        db.executescript(f"""
            begin immediate; {";".join(scripts)};
            update counter set revision = revision + 1; pragma user_version = {len(MIGRATIONS)}; commit""")
