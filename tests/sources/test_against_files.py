"""Real servers give the marts that the same rows give as files: with late rows, and with connections that break."""

import random
from datetime import UTC, datetime, time, timedelta
from zoneinfo import ZoneInfo

import pandas as pd
import pytest

from tests.ingest.stores import land, stored
from tests.sources.cutting import cutting
from tests.support import Shop

pytestmark = pytest.mark.slow

TOKYO = ZoneInfo("Asia/Tokyo")
FIRST_DAY = datetime.now(TOKYO).date() - timedelta(days=2)
START = datetime.combine(FIRST_DAY, time(), TOKYO)
ITEMS = [{"item_id": f"{n:03}", "category": "靴帽本"[n % 3], "price": 100.5 + n} for n in range(40)]
UBI_SEARCHES = 10_500
SOURCES = {
    "logs": {
        "first_day": FIRST_DAY,
        "late_days": 2,
        "timezone": "UTC",
        "searches": "select * from search_log where searched_at >= :start and searched_at < :end",
        "events": "select * from event_log where occurred_at >= :start and occurred_at < :end;",
    },
    "app": {"first_day": FIRST_DAY, "ubi": "ubi_queries, ubi_events"},
    "catalogue": {"items": "select sku as item_id, category, price from products where category like '%'"},
}


def traffic(name, count, seconds):
    """Searches from the first instant of the first day, and a click on about every second one."""
    draw, searches, events = random.Random(name), [], []
    for n in range(count):
        at = (START + timedelta(seconds=n * seconds // count)).astimezone(UTC)
        items = [item["item_id"] for item in draw.sample(ITEMS, draw.choice([0, 3, 5]))]
        who = {"search_id": f"{name}{n}", "user_id": f"{name}-u{draw.randrange(count // 3)}"}
        searches.append(who | {"searched_at": at, "query": draw.choice(["靴", "it's 50%", "hat"]), "item_ids": items})
        if items and draw.random() < 0.7:
            later = at + timedelta(seconds=5, microseconds=250_000)
            events.append(who | {"occurred_at": later, "type": "click", "item_id": draw.choice(items)})
    return searches, events


def as_ubi(searches, events):
    def shared(row, time):
        return {"query_id": row["search_id"], "client_id": row["user_id"], "timestamp": row[time].isoformat()}

    queries = [
        shared(s, "searched_at") | {"user_query": s["query"], "query_response_hit_ids": s["item_ids"]} for s in searches
    ]
    clicks = [
        shared(e, "occurred_at") | {"action_name": "click", "event_attributes": {"object": {"object_id": e["item_id"]}}}
        for e in events
    ]
    return queries, clicks


def insert(url, searches, events):
    import psycopg

    without_zone = [e | {"occurred_at": e["occurred_at"].replace(tzinfo=None)} for e in events]
    with psycopg.connect(url) as db:
        for table, rows in (("search_log", searches), ("event_log", without_zone)):
            with db.cursor().copy(f"copy {table} from stdin") as copy:
                for row in rows:
                    copy.write_row(list(row.values()))


def create_logs(url):
    import psycopg

    with psycopg.connect(url) as db:
        db.execute("""
            create table search_log (
                search_id text, user_id text, searched_at timestamptz, query text, item_ids text[]);
            create table event_log (search_id text, user_id text, occurred_at timestamp, type text, item_id text)""")
    return url


def create_products(mariadb, items):
    url = mariadb.new_database()
    with mariadb.connect(url.rpartition("/")[2]) as db:
        db.cursor().execute("create table products (sku varchar(8), category text, price decimal(10, 2))")
        db.cursor().executemany("insert into products values (%(item_id)s, %(category)s, %(price)s)", items)
    return url


def as_json(rows):
    return [{key: value.isoformat() if key.endswith("_at") else value for key, value in row.items()} for row in rows]


def test_the_marts_equal_those_from_files(tmp_path, monkeypatch, postgres, mariadb, opensearch):
    logs = [traffic("web", 3_000, 2 * 86_400 - 60), traffic("late", 60, 86_400)]
    ubi = [as_ubi(*traffic("app", UBI_SEARCHES, 86_000)), as_ubi(*traffic("late-app", 30, 86_000))]
    files = Shop(tmp_path / "files", timezone="Asia/Tokyo")
    files.deliver("items", ITEMS)
    for (searches, events), documents in zip(logs, ubi, strict=True):
        files.deliver("searches", as_json(searches))
        files.deliver("events", as_json(events))
        files.deliver("ubi", [*documents[0], *documents[1]])
    assert files.run().is_ok

    url, indices = create_logs(postgres.new_database()), ("ubi_queries", "ubi_events")
    for index in indices:
        opensearch.create(index, {"timestamp": {"type": "date", "format": "strict_date_time||date_time_no_millis"}}, 2)
    shop = Shop(tmp_path / "sources", timezone="Asia/Tokyo", sources=SOURCES)
    monkeypatch.setenv("SERPMART_SOURCE_CATALOGUE_URL", create_products(mariadb, ITEMS))
    with (
        cutting(postgres.port, b"search_log", 30_000) as to_postgres,
        cutting(opensearch.port, b"scroll_id", 5_000) as to_opensearch,
    ):
        monkeypatch.setenv("SERPMART_SOURCE_LOGS_URL", url.replace(f":{postgres.port}/", f":{to_postgres.port}/"))
        monkeypatch.setenv("SERPMART_SOURCE_APP_URL", f"http://127.0.0.1:{to_opensearch.port}")
        for rows, documents in zip(logs, ubi, strict=True):
            insert(url, *rows)
            for index, some in zip(indices, documents, strict=True):
                opensearch.add(index, some)
            to_postgres.cuts_left = to_opensearch.cuts_left = 1
            report = shop.run()
            assert report.is_ok and report.published, report.summary()
            assert to_postgres.cuts_left == to_opensearch.cuts_left == 0
        again = shop.run()
    assert (again.published, again.ingest.rows_read) == ([], 0)

    assert shop.rows("select sum(searches) from mart_search_daily") == [(3_000 + 60 + UBI_SEARCHES + 30,)]
    marts = files.rows("select table_name from information_schema.tables where table_name like 'mart%'")
    assert len(marts) > 15
    for (mart,) in marts:
        # These checks compare a day with those before it, as they were when it was audited.
        others = "where check_name not in ('click_feed_is_running', 'clicks_are_near_usual')"
        rows = f"from {mart} {others * (mart == 'mart_data_quality_daily')} order by all"
        pd.testing.assert_frame_equal(shop.frame(rows), files.frame(rows), obj=mart, rtol=1e-9)


def test_a_day_is_stored_whole_or_not_at_all(shop, monkeypatch, postgres):
    searches, events = traffic("web", 6_000, 86_000)
    insert(url := create_logs(postgres.new_database()), searches[:10], events)
    shop.configure(timezone="Asia/Tokyo", sources={"logs": SOURCES["logs"]})
    with cutting(postgres.port, b"event_log", 30_000) as proxy:
        monkeypatch.setenv("SERPMART_SOURCE_LOGS_URL", url.replace(f":{postgres.port}/", f":{proxy.port}/"))
        proxy.cuts_left = 3
        [message] = land(shop).refused
        assert message.startswith(f"sources.logs.events was not fetched for {FIRST_DAY}")
        assert proxy.cuts_left == 0
        assert stored(shop, "searches", "search_id") == stored(shop, "events", "type") == []
        assert land(shop).rows_read == 10 + len(events)


def test_a_catalogue_that_is_cut_off_is_not_taken_for_a_shorter_one(shop, monkeypatch, mariadb):
    url = create_products(mariadb, [{"item_id": str(n), "category": "c", "price": 1} for n in range(30_000)])
    shop.configure(sources={"catalogue": SOURCES["catalogue"]})
    with cutting(mariadb.port, b"products", 400_000) as proxy:
        monkeypatch.setenv("SERPMART_SOURCE_CATALOGUE_URL", url.replace(f":{mariadb.port}/", f":{proxy.port}/"))
        proxy.cuts_left = 5
        report = land(shop)
        assert (len(report.refused), report.rows_read, proxy.cuts_left) == (1, 0, 2)
        assert land(shop).rows_read == 30_000


def test_opensearch_names_a_missing_index_and_a_time_that_is_not_a_date(shop, monkeypatch, opensearch):
    opensearch.create("as_text", {"timestamp": {"type": "keyword"}})
    monkeypatch.setenv("SERPMART_SOURCE_APP_URL", opensearch.url)
    for index, cause in {"absent": "no such index [absent]", "as_text": "`timestamp` as a date"}.items():
        shop.configure(sources={"app": {"first_day": FIRST_DAY, "ubi": index}})
        [message] = land(shop).refused
        assert cause in message
