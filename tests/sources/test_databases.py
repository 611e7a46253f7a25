"""Types, zones and errors of real PostgreSQL and MariaDB."""

from datetime import date, datetime, timedelta
from urllib.parse import quote

import pytest

from serpmart.ingest.sources import query, schedule
from tests.ingest.stores import land, stored
from tests.ports import reserved_port

pytestmark = pytest.mark.slow

DAY = date(2026, 10, 25)  # Berlin's clocks go back, so it lasts from 22:00 to 23:00 in UTC
HOURS = [datetime(2026, 10, 24, 21, 30) + timedelta(hours=n) for n in range(27)]
UUID = "0b6f1c1e-58a1-4a0e-9d55-3f2a7c9e4b10"


@pytest.fixture
def fetch(shop, monkeypatch):
    for module in (query, schedule):
        monkeypatch.setattr(module, "last_ended_day", lambda settings: DAY)

    def fetch(url, searches, timezone=None):
        monkeypatch.setenv("SERPMART_SOURCE_SHOP_URL", url)
        source = {"first_day": DAY, "timezone": timezone, "searches": searches}
        shop.configure(timezone="Europe/Berlin", sources={"shop": source})
        return land(shop)

    return fetch


@pytest.mark.parametrize(
    ("server", "kind", "zone", "hours_ahead"),
    [
        *(("postgresql", "timestamptz", zone, 0) for zone in (None, "Asia/Tokyo")),
        *((server, "timestamp", "Asia/Tokyo", 9) for server in ("postgresql", "postgresql+psycopg")),
        ("postgresql+psycopg", "timestamptz", None, 0),
        *(("mysql", "timestamp", zone, 0) for zone in (None, "Asia/Tokyo")),
        ("mysql", "datetime", "Asia/Tokyo", 9),
        ("mysql", "char(19)", "UTC", 0),
    ],
)
def test_a_day_has_its_own_instants(shop, fetch, postgres, mariadb, server, kind, zone, hours_ahead):
    import psycopg

    if server == "mysql":
        db = mariadb.connect((url := mariadb.new_database()).rpartition("/")[2])
        db.cursor().execute("set time_zone = '+00:00'")
    else:
        db = psycopg.connect(url := postgres.new_database(), autocommit=True, options="-c timezone=UTC")
        url = url.replace("postgresql", server)
    with db:
        db.cursor().execute(f"create table log (t {kind})")
        db.cursor().executemany("insert into log values (%s)", [(t + timedelta(hours=hours_ahead),) for t in HOURS])
    report = fetch(url, "select 'a' as search_id, t as searched_at from log where t >= :start and t < :end", zone)
    assert not report.refused
    assert stored(shop, "searches", "moment") == [f"{moment}Z" for moment in HOURS[1:-1]]


@pytest.mark.parametrize("driver", ["postgresql", "postgresql+psycopg"])
def test_the_types_of_postgresql(shop, fetch, postgres, driver):
    searches = f"""
        select '{UUID}'::uuid as search_id, :start::timestamptz::timestamp as searched_at, 7.00 as user_id,
            array[1, 22] as item_ids, '192.0.2.1'::inet as client_id, 12.50 as latency_ms, true as is_failed,
            '{{"a": 1}}'::jsonb as filters,
            12345678901234567890 as session_id, '5% :end' as query, interval '1 day' as unused, null as ranker
        where :end is not null -- a comment"""
    assert not fetch(postgres.new_database().replace("postgresql", driver), searches).refused
    columns = (
        "search_id, moment, user_id, item_ids, client_id, latency_ms, is_failed, filters ->> 'a', session_id, query"
    )
    assert stored(shop, "searches", columns) == [
        (UUID, "2026-10-25 00:00:00", "7", ["1", "22"], "192.0.2.1", 12.5, True, "1", "12345678901234567890", "5% :end")
    ]


def test_the_types_of_mariadb(shop, fetch, mariadb):
    url = mariadb.new_database()
    with mariadb.connect(url.rpartition("/")[2]) as db:
        db.cursor().execute("set sql_mode = ''")
        db.cursor().execute("""
            create table log (search_id varbinary(9), searched_at datetime(3), user_id bigint unsigned, item_ids json,
                is_failed bit(1), latency_ms decimal(6, 2), query text)""")
        db.cursor().execute("""
            insert into log values ('s1', '2026-10-25 12:00:00.25', 18446744073709551615, '["A"]', 1, 12.5, '靴🥾'),
                ('s2', '0000-00-00', 1, null, 0, 100, null)""")
    assert fetch(url, "select * from log where :day is not null").rows_rejected == 1
    assert stored(shop, "searches", "search_id, moment, user_id, item_ids, is_failed, latency_ms, query") == [
        ("s1", "2026-10-25 12:00:00.25", "18446744073709551615", ["A"], True, 12.5, "靴🥾")
    ]


def test_no_message_or_file_holds_a_password_or_a_cell(shop, fetch, postgres, mariadb, capfd):
    secret, closed = "hush@ 'hush/word", reserved_port()
    written, searches = quote(secret, safe=""), "select 1 as search_id, :day as searched_at"
    causes = {
        postgres.url("postgres", password=written): "password authentication failed",
        postgres.url("postgres", password="hush@hush"): "write @ as %40",
        postgres.url("postgres", password="hush/hush").replace("@", ""): "is not like postgresql://",
        f"postgresql://127.0.0.1:{closed}/db?password={written}": "Connection refused",
        f"postgresql://u:{written}@127.0.0.1:{closed}/db?nonsense={written}": "nonsense",
        f"mysql://tester:{written}@127.0.0.1:{mariadb.port}/db": "Access denied",
        f"http://admin:{written}@127.0.0.1:{closed}": "takes no SQL",
        f"nosuch://u:{written}@127.0.0.1/db": "There is no driver for nosuch",
        "hush": "is not like",
        "": "SERPMART_SOURCE_SHOP_URL is not set",
    }
    for url, cause in causes.items():
        [message] = fetch(url, searches).refused
        assert cause in message and "hush" not in message, message
    for driver in ("postgresql", "postgresql+psycopg"):
        url = postgres.url("postgres").replace("postgresql", driver)
        [message] = fetch(url, f"{searches}, concat('hu', 'sh')::int as page").refused
        assert "invalid input syntax" in message and "hush" not in message, message
    assert "hush" not in "".join(capfd.readouterr())
    assert not any(b"hush" in file.read_bytes() for file in shop.root.rglob("*") if file.is_file())


def test_a_query_can_change_nothing(fetch, postgres):
    import psycopg

    with psycopg.connect(url := postgres.new_database()) as db:
        db.execute("create sequence ids")
    [message] = fetch(url, "select nextval('ids') as search_id, :day as searched_at").refused
    assert "read-only transaction" in message
