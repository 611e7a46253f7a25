from dataclasses import replace
from datetime import UTC, datetime

import psycopg
import pytest

from serpmart.base.errors import MirrorError, UsageError
from serpmart.base.tables import Column, Table
from serpmart.engines.duck import DuckEngine, connect
from serpmart.publish import Lake, refresh
from serpmart.publish.postgres import parse_url
from tests.publish.lakes import COLUMNS, LARGE, SMALL, TABLES, assert_everywhere, day, publish_rows
from tests.support import Shop

pytestmark = pytest.mark.slow

ROWS = [(day(1), "a", 1), (day(2), "b", 2)]
MARTS = ("serpmart.mart_large", "serpmart.mart_small")


@pytest.fixture
def url(postgres, monkeypatch):
    url = postgres.new_database()
    monkeypatch.setenv("SERPMART_POSTGRES_URL", url)
    return url


def ask(url, query):
    with psycopg.connect(url) as db:
        answer = db.execute(query)
        return answer.fetchall() if answer.description else None


def mirror(shop, rows, days=None, tables=TABLES):
    publish_rows(shop, rows, days, tables)
    assert refresh(shop.workspace, tables) == []


def failure(shop):
    with pytest.raises(MirrorError) as raised:
        refresh(shop.workspace, TABLES)
    return str(raised.value)


def assert_mirrored(url, rows):
    for mart in MARTS:
        assert ask(url, f"select * from {mart} order by 1, 2") == rows


def test_marts_arrive_with_their_comments_and_facts_stay_behind(shop, url):
    mirror(shop, ROWS)
    assert_mirrored(url, ROWS)
    listed = ask(url, "select tablename from pg_tables where schemaname = 'serpmart' order by 1")
    assert listed == [("_serpmart_mirror",), ("mart_large",), ("mart_small",)]
    table = "'serpmart.mart_large'::regclass"
    comments = ask(url, f"select obj_description({table}), col_description({table}, 2)")
    assert comments == [(LARGE.description, "Who's there.")]


def test_only_changed_days_are_written_and_in_one_transaction(shop, url):
    mirror(shop, [*ROWS, (day(3), "c", 3)])
    mirror(shop, [(day(2), "b", 9)], days=[day(2), day(3)])
    assert refresh(shop.workspace, TABLES) == []
    assert_mirrored(url, [(day(1), "a", 1), (day(2), "b", 9)])
    large, small = (ask(url, f"select xmin::text from {mart} order by metric_date") for mart in MARTS)
    assert large == small
    assert large[0] != large[1]


def test_a_failure_in_the_last_table_leaves_the_first_as_it_was(shop, url):
    mirror(shop, ROWS)
    ask(url, "alter table serpmart.mart_small add constraint small check (n < 5)")
    publish_rows(shop, [(day(2), "b", 9)])
    message = failure(shop)
    assert "check constraint" in message
    assert "2026-12-02" not in message
    assert_mirrored(url, ROWS)


def test_the_lake_is_published_through_an_outage_and_the_mirror_catches_up(shop, url, postgres):
    mirror(shop, ROWS)
    postgres.stop()
    try:
        for number in (2, 3):
            publish_rows(shop, [(day(number), "z", 9)])
            message = failure(shop)
    finally:
        postgres.start()
    assert "Connection refused" in message
    assert postgres.password not in message
    rows = [(day(1), "a", 1), (day(2), "z", 9), (day(3), "z", 9)]
    assert_everywhere(shop, rows)
    assert refresh(shop.workspace, TABLES) == []
    assert_mirrored(url, rows)


def test_an_open_reader_blocks_no_update(shop, url):
    mirror(shop, ROWS)
    with psycopg.connect(url) as reader:
        reader.isolation_level = psycopg.IsolationLevel.REPEATABLE_READ
        assert reader.execute("select sum(n) from serpmart.mart_large").fetchone() == (3,)
        mirror(shop, [(day(2), "b", 9)])
        assert reader.execute("select sum(n) from serpmart.mart_small").fetchone() == (3,)


def test_views_survive_as_columns_and_tables_come_and_go(shop, url):
    mirror(shop, ROWS)
    ask(url, "create view mine as select * from serpmart.mart_small")
    wider = {name: replace(t, columns=(*COLUMNS, Column("rate", "double", "New."))) for name, t in TABLES.items()}
    mirror(shop, [(day(2), "b", 2, 0.5)], tables=wider)
    assert_mirrored(url, [(day(1), "a", 1, None), (day(2), "b", 2, 0.5)])
    assert ask(url, "select * from mine order by 1") == ROWS
    narrower = {name: replace(table, columns=COLUMNS[:2]) for name, table in TABLES.items()}
    assert refresh(shop.workspace, narrower) == []
    assert ask(url, "select * from mine order by 1") == [(day(1), "a", None), (day(2), "b", None)]
    assert ask(url, "select * from serpmart.mart_large order by 1") == [(day(1), "a"), (day(2), "b")]
    assert refresh(shop.workspace, {LARGE.name: LARGE}) == []
    assert ask(url, "select * from mine") == []
    assert refresh(shop.workspace, narrower) == []
    assert len(ask(url, "select * from mine")) == 2


def test_a_dropped_table_comes_back(shop, url):
    mirror(shop, ROWS)
    ask(url, "drop table serpmart.mart_large")
    assert refresh(shop.workspace, TABLES) == []
    assert_mirrored(url, ROWS)


def test_awkward_values_arrive_unchanged(shop, url):
    texts = ["", "\\N", 'a,"b"\r\n\\.\n', "赤い靴 😀", "'); drop table x; --", "\\u0000", None]
    kinds = ("int", "string", "double", "boolean", "timestamp", "list", "map")
    table = Table("dim_all", "100% \\ 's", tuple(Column(f"a_{kind}", kind) for kind in kinds), day_column=None)
    with DuckEngine(connect()) as engine:
        engine.db.execute("create table texts as select unnest(range(8)) as n, unnest(?) as t", [[*texts, "a\0b"]])
        values = "n, t, 1 / 3, true, timestamptz '2026-12-01 09:00:00.5+09', [t], map {'k': t}"
        query = f"from (select {values} from texts) v({', '.join(table.column_names)})"
        engine.write(table, query, shop.root / "new", ())
    with Lake(shop.workspace).publishing({table.name: table}) as publish:
        publish.replace(table, None, list((shop.root / "new").iterdir()))
    assert refresh(shop.workspace, {table.name: table}) == []
    moment = datetime(2026, 12, 1, microsecond=500_000, tzinfo=UTC)
    expected = [(n, text, 1 / 3, True, moment, [text], {"k": text}) for n, text in enumerate([*texts, "ab"])]
    assert ask(url, "select * from serpmart.dim_all order by 1") == expected


def test_the_reader_can_only_read_and_its_password_reaches_no_log(shop, url, postgres, monkeypatch):
    database = url.rpartition("/")[2]
    ask(url, f"alter database {database} set log_statement = 'all'")
    monkeypatch.setenv("SERPMART_POSTGRES_READER_PASSWORD", "for-reading")
    mirror(shop, ROWS)
    reader = postgres.url(database, "serpmart_reader", "for-reading")
    assert_mirrored(reader, ROWS)
    for statement in (
        "delete from serpmart.mart_small",
        "create table serpmart.x ()",
        "table serpmart._serpmart_mirror",
    ):
        with pytest.raises(psycopg.errors.InsufficientPrivilege):
            ask(reader, statement)
    log = postgres.log.read_text()
    assert "alter role" in log
    assert "for-reading" not in log


def test_a_writer_with_only_a_schema_mirrors_and_is_told_about_the_role(shop, url, postgres, monkeypatch):
    ask(url, "create role plain login password 'plain'; create schema serpmart authorization plain")
    monkeypatch.setenv("SERPMART_POSTGRES_URL", postgres.url(url.rpartition("/")[2], "plain", "plain"))
    shop.configure(publish={"postgres": {"reader_role": "not_made_yet"}})
    publish_rows(shop, ROWS)
    (warning,) = refresh(shop.workspace, TABLES)
    assert "reader role" in warning
    assert_mirrored(url, ROWS)


def test_another_workspace_takes_a_schema_only_when_told_to(shop, url, tmp_path):
    mirror(shop, ROWS)
    other = Shop(tmp_path / "other")
    publish_rows(other, [(day(5), "e", 5)])
    message = failure(other)
    assert_mirrored(url, ROWS)
    ask(url, message.partition("run: ")[2])
    assert refresh(other.workspace, TABLES) == []
    assert_mirrored(url, [(day(5), "e", 5)])


def test_a_users_table_of_the_same_name_is_left_alone(shop, url):
    ask(url, "create schema serpmart; create table serpmart.mart_small as select 1 as n")
    publish_rows(shop, ROWS, tables={SMALL.name: SMALL})
    message = failure(shop)
    assert "already exists" in message
    assert ask(url, "table serpmart.mart_small") == [(1,)]


@pytest.mark.parametrize("password", ["hunter2", "hunter2%zz", "hunter2 x"])
def test_a_wrong_or_misspelt_password_is_in_no_message(shop, postgres, monkeypatch, password):
    monkeypatch.setenv("SERPMART_POSTGRES_URL", postgres.url("postgres", password=password))
    message = failure(shop)
    assert "hunter2" not in message


def test_the_setting_overrules_the_environment(shop, url, monkeypatch):
    shop.configure(publish={"postgres": {"enabled": False}})
    mirror(shop, ROWS)
    assert ask(url, "select to_regnamespace('serpmart')") == [(None,)]
    shop.configure(publish={"postgres": {"enabled": True}})
    monkeypatch.delenv("SERPMART_POSTGRES_URL")
    assert "SERPMART_POSTGRES_URL is not set" in failure(shop)


@pytest.mark.parametrize("password", ["a@hunter2", "hunter2/a"])
def test_a_password_that_would_be_taken_for_a_host_is_refused_before_connecting(postgres, password):
    with pytest.raises(UsageError, match="%40") as refusal:
        parse_url(postgres.url("postgres", password=password))
    assert "hunter2" not in str(refusal.value)


def test_the_mirror_works_through_pgbouncer_and_leaves_nothing_in_the_session(shop, url, postgres, monkeypatch):
    # Enough tables for the driver to think a statement worth preparing.
    tables = TABLES | {f"mart_{n}": replace(SMALL, name=f"mart_{n}") for n in range(6)}
    with postgres.pooled(url) as pooled:
        monkeypatch.setenv("SERPMART_POSTGRES_URL", pooled)
        for n in range(3):
            mirror(shop, [ROWS[0], (day(2), "b", n)], tables=tables)
            assert_mirrored(pooled, [ROWS[0], (day(2), "b", n)])
            left = """select (select count(*) from pg_prepared_statements), current_setting('lock_timeout'),
                (select count(*) from pg_locks where locktype = 'advisory')"""
            assert ask(pooled, left) == [(0, "0", 0)]


@pytest.mark.parametrize("identity", ["as created", "default", "nothing"])
def test_days_are_replaced_under_a_publication_of_all_tables(shop, url, identity):
    mirror(shop, ROWS)
    if identity != "as created":  # Version 0.1.0 left the default.
        ask(url, ";".join(f"alter table {mart} replica identity {identity}" for mart in MARTS))
    ask(url, "create publication everything for all tables")
    mirror(shop, [(day(2), "b", 9)])
    assert_mirrored(url, [ROWS[0], (day(2), "b", 9)])


def test_a_server_that_refuses_the_role_only_at_commit_keeps_the_marts(shop, url):
    ask(
        url,
        """create table granted (n int references granted (id) initially deferred, id int primary key);
        create function note() returns event_trigger language plpgsql as 'begin insert into granted
            select -1, count(*) from granted; end';
        create event trigger note on ddl_command_end when tag in ('GRANT') execute function note()""",
    )
    publish_rows(shop, ROWS)
    (warning,) = refresh(shop.workspace, TABLES)
    assert "reader role is not set up" in warning
    assert_mirrored(url, ROWS)
