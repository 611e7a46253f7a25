"""Addresses, sorting, messages, and a server that runs while days are published."""

import socket
from concurrent.futures import ThreadPoolExecutor
from threading import Event

import duckdb
import httpx
import pytest
from starlette.testclient import TestClient

from serpmart.web import memory
from serpmart.web.app import create_app
from serpmart.web.pages import PAGES
from serpmart.web.pages.marts import MARTS
from serpmart.web.snapshot import Snapshot
from tests.support import Shop, at, cli, search
from tests.web.shop import ODD, Page, serving

pytestmark = pytest.mark.slow
LISTS = {
    "queries": ("top", "rising", "falling", "losing_clicks", "zero_hit", "never_clicked", "broken", "corrections"),
    "items": ("shown", "never_shown", "seller"),
    "attribute": ("shown", "never_shown", "queries"),
}
VIEWS = [
    *((name, {"list": one}) for name in PAGES for one in LISTS.get(name, [""])),
    *(("tables", {"mart": table.mart}) for table in MARTS),
]
SUBJECTS = {"q": ODD, "id": "x0", "name": "seller", "value": "<b>seller</b>"}


def test_every_table_can_be_saved_and_no_page_or_file_has_a_users_id(client, explored):
    users = {user for (user,) in explored.rows("select distinct user_id from fct_search where user_id is not null")}
    for name, values in VIEWS:
        page = Page(client, name, **SUBJECTS, **values, period="2026-W50", lang="ja")
        saved = {table: page.saved(table) for table in page.tables}
        assert all(len(rows) >= len(page.shown(table)) > 0 for table, rows in saved.items())
        cells = {cell for rows in saved.values() for row in rows for cell in row.values()}
        assert not users & {*cells, *page.text.split()}


def test_a_sort_covers_all_rows_and_the_next_rows_follow(client):
    everything = sorted(
        (-float(row["Revenue"]), row["Query"]) for row in Page(client, "queries", period="2026-12").saved("queries")
    )
    pages = [Page(client, "queries", period="2026-12", sort="queries.-revenue", start=f"queries.{n}") for n in (0, 50)]
    shown = [row["Revenue"] for page in pages for row in page.shown("queries")]
    assert shown == [f"¥{-revenue:,.0f}" for revenue, _ in everything[:100]]


def test_a_table_of_the_report_sorts_by_value_and_opens(client):
    page = Page(client, "report")
    (table,) = [name for name in page.tables if {"Segment", "Searches"} <= page.shown(name)[0].keys()]
    page = Page(client, "report", sort=f"{table}.c1")
    searches = [int(row["Searches"].replace(",", "")) for row in page.shown(table)]
    assert searches == sorted(searches) != sorted(searches, key=str)
    assert page.root.find(f".//*[@id='{table}']").tag != "details"


@pytest.mark.parametrize("name", ["items", "item", "attribute", "systems", "log", "tables"])
def test_a_page_without_segments_says_so(client, name):
    page = Page(client, name, **SUBJECTS, segment="device=mobile")
    assert page.text.startswith("This page's figures are of all searches.")
    assert "Not used here" in "".join(page.root.find(".//*[@id='segment']/summary").itertext())


@pytest.mark.parametrize("name", ["broken", "corrections"])
def test_a_list_without_segments_shows_no_figures(client, name):
    page = Page(client, "queries", list=name, segment="device=mobile")
    assert "not kept by segment" in page.text
    assert not page.tables


def test_a_segments_chart_leaves_out_the_days_whose_facts_are_gone(explored, monkeypatch):
    def drop_first_days(snapshot, workspace, opened=Snapshot.__init__):
        opened(snapshot, workspace)
        with snapshot.cursor() as db:
            db.execute("create view memory.fct_search as from warehouse.fct_search where search_date >= '2026-12-03'")

    monkeypatch.setattr(Snapshot, "__init__", drop_first_days)
    monkeypatch.setattr(Snapshot, "is_wanted", lambda _: False)
    with TestClient(create_app(explored.root)) as client:
        page = Page(client, "query", q=ODD, segment="device=mobile", period="2026-12-10")
        assert list(page.tips("Searches").values()) == ["30"] * 8
        assert not Page(client, "queries", segment="device=mobile", period="2026-12-09").tables


def test_an_item_that_was_not_shown_says_why(client, explored):
    ((blocked,),) = explored.rows("select min(item_id) from dim_item where status = 'blocked'")
    reasons = {
        blocked: "on the blocklist",
        "idle": "has not reached the search index",
        "nothing": "no item with this id",
    }
    for item_id, reason in reasons.items():
        assert reason in Page(client, "item", id=item_id).text


def test_a_date_form_gives_the_shortest_address(client):
    dates = {"period_from": "2026-12-13", "period_to": "2026-12-07", "lang": "ja"}
    assert client.get("queries", params=dates).url.query == b"lang=ja&period=2026-W50"


@pytest.mark.parametrize(
    ("address", "status", "message"),
    [
        ("report?period=last+week", 400, "is not a period"),
        ("queries?against=2026-13", 400, "is not a period"),
        ("queries?surface=%3Cb%3E", 400, "No search has the surface “&lt;b&gt;”"),
        ("queries?segment=mobile", 400, "name=value"),
        ("report?segment=device%3Dmobil", 400, "Did you mean"),
        ("queries?start=queries.-1", 400, "must be a row"),
        ("queries?csv=other", 400, "no such table"),
        ("query?q=%00", 400, "NUL"),
        ("nowhere?lang=ja", 404, "ページが見つかりません"),
        ("queries/", 200, "Overview"),
        ("queries?sort=queries.nothing&list=nothing&lang=fr", 200, "The most searched"),
        ("query?q=nobody+typed+this", 200, "Nobody searched for this"),
        *((f"{name}?period=2020-01", 200, "No searches are published for Jan 2020") for name in PAGES),
    ],
)
def test_an_odd_address_gets_a_page_that_names_the_cause(client, address, status, message):
    response = client.get(address)
    assert (response.status_code, response.headers["content-type"]) == (status, "text/html; charset=utf-8")
    assert message in response.text


def test_a_new_workspace_from_nothing_to_bare_logs_and_wrong_settings(tmp_path):
    shop = Shop(tmp_path)
    with TestClient(create_app(shop.root)) as client:
        assert "serpmart run" in client.get("/").text
        shop.deliver("searches", [{"search_id": n, "searched_at": at("09:00", 1 + n % 2, n)} for n in range(30)])
        assert shop.run().is_ok
        for name, values in VIEWS:
            for segment in ("", "ranker=(none)"):
                Page(client, name, **values, segment=segment, against="2026-12-01")
        assert Page(client, "query").tiles == {"Searches": ("15", "")}
        assert "not shown" not in Page(client, "item", id="A").text
        shop.configure(segmnets=["device"])
        assert "segmnets" in Page(client, "queries").text


def test_a_publish_during_use_causes_no_error_and_is_seen_at_once(tmp_path):
    # Replaced files are deleted at the next chance, which is the hardest case for a reader.
    shop, has_published = Shop(tmp_path, publish={"grace_hours": 0}), Event()

    def publish(first):
        shop.deliver("searches", [search(f"s{n}", at("09:00", seconds=n), f"u{n}") for n in range(first, first + 10)])
        assert shop.run().is_ok

    def read(client):
        seen = set()
        while not has_published.wait(0.05):
            seen |= {row["Searches"] for row in Page(client, "queries").saved("queries")}
        return seen

    publish(0)
    with serving(shop.root) as url, httpx.Client(base_url=url, trust_env=False, timeout=60) as client:
        Page(client, "report")
        duckdb.connect(shop.root / "warehouse.duckdb").close()  # as a notebook does, for writing
        with ThreadPoolExecutor(2) as pool:
            readers = [pool.submit(read, client) for _ in range(2)]
            try:
                publish(10)
                assert Page(client, "query", q="shoes").tiles["Searches"][0] == "20"
            finally:
                has_published.set()
        assert {"10"} <= set.union(*(reader.result() for reader in readers)) <= {"10", "20"}
        assert client.get("report", headers={"Host": "shop.example"}).status_code == 400
        assert client.post("report").status_code == 405
        assert url.startswith("http://127.0.0.1:")


def test_marts_in_memory_have_the_same_rows_even_if_only_some_days_fit(explored, monkeypatch):
    monkeypatch.setattr(memory, "_LOADED_DAYS", 4)
    from_lake, loaded = Snapshot(explored.workspace), Snapshot(explored.workspace)
    loaded.load()
    with from_lake.cursor() as lake, loaded.cursor() as db:
        assert db.execute("select count(distinct metric_date) from loaded_mart_query_daily").fetchall() == [(4,)]
        for name in memory._LOADED:
            query = f"from {name} order by all"
            assert db.execute(query).fetchall() == lake.execute(query).fetchall() != []


def test_a_port_in_use_is_named(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        result = cli("serve", "-w", Shop(tmp_path).root, "--port", taken.getsockname()[1])
    assert (result.returncode, "Give --port another" in result.stderr) == (2, True)
