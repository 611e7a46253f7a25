"""Marts in a real MariaDB, through dlt."""

import os
import socket
from dataclasses import replace

import pytest

from serpmart.base.errors import MirrorError
from serpmart.base.tables import Column
from serpmart.publish import refresh
from tests.publish.lakes import COLUMNS, FACT, LARGE, SMALL, TABLES, day, publish_rows
from tests.support import Shop

pytestmark = pytest.mark.slow

ROWS = [(day(1), "靴", 1), (day(2), "leaver", 2), (day(3), "c", 3)]


@pytest.fixture
def schema(shop, mariadb, monkeypatch):
    url = mariadb.new_database()
    monkeypatch.setattr(os, "environ", os.environ | {"SERPMART_DESTINATION_BI_URL": url})
    name = url.rpartition("/")[2]
    shop.configure(publish={"destinations": {"bi": {"schema_name": name}}})
    return name


def ask(mariadb, query):
    with mariadb.connect() as db, db.cursor() as cursor:
        cursor.execute(query)
        return list(cursor.fetchall())


def load(shop, rows, days=None, tables=TABLES):
    publish_rows(shop, rows, days, tables)
    assert refresh(shop.workspace, tables) == []


def test_restated_and_dropped_days_arrive_and_leave_no_copy(shop, mariadb, schema, monkeypatch):
    hosts, look_up = set(), socket.getaddrinfo

    def only_loopback(host, *more):
        hosts.add(host)
        assert host == "127.0.0.1"
        return look_up(host, *more)

    monkeypatch.setattr(socket, "getaddrinfo", only_loopback)
    load(shop, ROWS)
    assert ask(mariadb, f"select * from {schema}.mart_large order by 1") == ROWS
    ask(mariadb, f"update {schema}.mart_large set n = 100 where n = 1")
    load(shop, [(day(2), "b", 9)], days=[day(2), day(3)])
    assert refresh(shop.workspace, TABLES) == []
    for mart, untouched in (("mart_large", 100), ("mart_small", 1)):
        assert ask(mariadb, f"select * from {schema}.{mart} order by 1") == [
            (day(1), "靴", untouched),
            (day(2), "b", 9),
        ]
        assert ask(mariadb, f"select * from {schema}_staging.{mart}") == []
    assert not {(FACT.name,), ("state_sums",)} & set(ask(mariadb, f"show tables in {schema}"))
    assert ask(mariadb, f"select count(*) from {schema}._dlt_loads") == [(2,)]
    assert not (shop.workspace.state / "loading").exists()
    assert hosts == {"127.0.0.1"}


def test_changed_columns_arrive_and_a_table_that_is_gone_is_emptied(shop, mariadb, schema):
    load(shop, ROWS)
    wider = replace(LARGE, columns=(*COLUMNS[:2], Column("n", "double"), Column("more", "string")))
    load(shop, [(day(1), "a", 0.5, "x")], tables={wider.name: wider})
    rows = ask(mariadb, f"select n, more from {schema}.mart_large order by metric_date")
    assert rows == [(0.5, "x"), (2, None), (3, None)]
    assert ask(mariadb, f"select * from {schema}.{SMALL.name}") == []


def test_failures_hold_no_password_and_the_next_run_catches_up(shop, mariadb, schema, tmp_path, capfd):
    url = os.environ["SERPMART_DESTINATION_BI_URL"]
    os.environ["SERPMART_DESTINATION_BI_URL"] = url.replace(mariadb.password, "hush")
    with pytest.raises(MirrorError, match="Access denied") as raised:
        load(shop, ROWS)
    assert "hush" not in str(raised.value) + "".join(capfd.readouterr())
    os.environ["SERPMART_DESTINATION_BI_URL"] = url
    assert refresh(shop.workspace, TABLES) == []
    assert ask(mariadb, f"select * from {schema}.mart_small order by 1") == ROWS
    other = Shop(tmp_path / "other", publish={"destinations": {"bi": {"schema_name": schema}}})
    with pytest.raises(MirrorError, match="another workspace"):
        load(other, ROWS)


def test_snowflakes_driver_is_told_to_send_no_telemetry():
    from sqlalchemy import make_url

    from serpmart.publish.loader import _destination

    destination = _destination(make_url("snowflake://user:secret@account/database/schema?warehouse=small"))
    sent = destination.configuration(destination.spec()._bind_dataset_name("marts")).credentials.to_connector_params()
    assert sent["session_parameters"] == {"CLIENT_TELEMETRY_ENABLED": False}
    assert (sent["database"], sent["warehouse"], sent["platform_detection_timeout_seconds"]) == ("database", "small", 0)
