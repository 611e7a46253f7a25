"""OpenSearch User Behavior Insights. The public log is from opensearch-project/search-relevance."""

import gzip
import json
from collections import Counter

import pytest

from serpmart.ingest.logs.ubi import FACET_REQUEST
from tests.ingest.stores import by_file, land, put, stored
from tests.support import Shop, at, cli, shared


def query(id, clock, text="shoes", hits="ABC", request=None, **more):
    listed = {} if hits is None else {"query_response_hit_ids": list(hits)}
    asked = {"query": json.dumps(request)} if request else {}
    return {"query_id": id, "client_id": id, "user_query": text, "timestamp": at(clock), **listed, **asked, **more}


def action(name, id, clock, item, ordinal, **more):
    attributes = {"object": {"object_id": item}, "position": {"ordinal": ordinal}}
    return {"action_name": name, "query_id": id, "timestamp": at(clock), "event_attributes": attributes, **more}


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    shop = Shop(tmp_path_factory.mktemp("ubi"))
    facet = query("facets", "10:00", hits="", request={"size": 0, "aggregations": {}})
    queries = [
        *(facet, query("facets", "10:00", request={"size": 3}), facet),
        query("paged", "10:00", request={"from": 20, "size": 20}),
        query("old", "10:00", hits=None, query_response_object_ids=["X", "Y"]),
        *(query("reused", "10:00"), query("reused", "10:05", "hats", hits="CBA")),
        *(query(app, "10:00", hits=None, application=app) for app in ("from 0", "from 1")),
    ]
    events = [
        action("click", "paged", "10:01", "C", 3),
        action("click", "old", "10:01", "Y", 9),
        *(action("click", "reused", clock, "C", 9) for clock in ("10:01", "10:06")),
    ]
    for base in (0, 1):
        app = f"from {base}"
        events += [action("impression", app, "10:00", item, base + n, application=app) for n, item in enumerate("PQ")]
        events += [action("click", app, "10:01", item, base + n, application=app) for n, item in ((1, "Q"), (4, "Z"))]
    shop.deliver("ubi", [line for row in queries for line in ({"index": {"_index": "ubi_queries"}}, row)])
    shop.deliver("ubi", events)
    report = shop.run()
    assert report.is_ok, report.summary()
    return shop


def test_facet_requests_are_not_searches(built):
    assert built.rows("select is_zero_hit from fct_serp where search_id = 'facets'") == [(False,)]
    assert built.rows("select searches, zero_hit_searches from mart_search_daily") == [(7, 0)]
    assert stored(built, "rejects", "reason") == [FACET_REQUEST] * 2


def test_a_click_is_placed_by_the_list_the_request_or_its_applications_first_ordinal(built):
    clicks = "select s.search_id, s.query, c.position from fct_interaction c join fct_serp s using (serp_id)"
    assert built.rows(f"{clicks} order by all") == [
        *[(app, "shoes", position) for app in ("from 0", "from 1") for position in (2, 5)],
        ("old", "shoes", 2),
        ("paged", "shoes", 23),
        ("reused", "hats", 1),
        ("reused", "shoes", 3),
    ]


def test_event_names_dwell_and_a_stated_position_base(shop):
    shop.configure(inputs={"ubi": {"position_base": {"app": 0}}})
    events = [action(name, "q", "10:00", "A", 2, application="app") for name in ("brand_filter", "product_sort", None)]
    events += [
        {"action_name": name, "timestamp": 1796126400000, "event_attributes": {"dwell_time": 1.5, "session_id": "v"}}
        for name in ("item_click", "page_exit")
    ]
    shop.deliver("ubi", [{"_index": "ubi_events", "_source": event} for event in events])
    land(shop)
    assert stored(shop, "events", "type, position, position_group, dwell_ms, session_id") == [
        ("filter", 3, None, None, None),
        ("item_click", None, None, None, "v"),
        ("page_exit", None, None, 1500, "v"),
        ("sort", 3, None, None, None),
    ]
    assert (stored(shop, "rejects", "reason"), stored(shop, "searches", "search_id")) == (["type is missing"], [])


def test_the_page_among_a_querys_attributes_is_read_unless_its_request_says_more(shop):
    asked = {"a": ("1", None), "b": ("2", None), "c": ("1", {"from": 20, "size": 20}), "d": ("0", {"size": 20})}
    rows = [query(id, "10:00", request=request, query_attributes={"page": n}) for id, (n, request) in asked.items()]
    shop.deliver("ubi", rows)
    land(shop)
    assert stored(shop, "searches", "search_id, coalesce(page, 1)") == [("a", 1), ("b", 2), ("c", 2), ("d", 1)]


def test_data_preppers_queries_saved_replies_and_dumps_with_index_names(shop):
    click, plain = action("click", "q", "10:01", "B", 2), query("q", "10:00", hits="AB")
    prepared = {
        **{"timestamp": "2026-12-01T10:00:00.000+0000", "queryId": "q", "clientId": "q", "userQuery": "shoes"},
        "queryAttributes": {},
        "queryResponse": {"queryId": "q", "queryResponseId": "r", "queryResponseHitIds": ["A", "B"]},
    }

    def reply(*documents):
        hits = [{"_index": "ubi", "_id": "x", "_source": document} for document in documents]
        return {"took": 1, "timed_out": False, "hits": {"total": {"value": 2}, "hits": hits}}

    files = {
        "prepper.ndjson": '{"index": {}}\n' * 30 + f"{json.dumps(click)}\n{json.dumps(prepared)}\n",
        "prepper.json": json.dumps({"events": [prepared, click]}),
        "search.json": json.dumps(reply(plain, click), indent=2),
        "scroll.json": "\n".join(json.dumps({"_scroll_id": "s", **reply(*page)}) for page in ([plain], [click], [])),
        "msearch.json": json.dumps({"took": 1, "responses": [reply(plain), reply(click)]}),
        "dump.log": f"ubi_queries\t{json.dumps(plain)}\nubi_events\t{json.dumps(click)}",
    }
    for name, content in files.items():
        put(shop, f"ubi/{name}", content)
    report = land(shop)
    assert (report.refused, report.rows_rejected) == ([], 0)
    assert by_file(shop, "searches", "search_id, query, item_ids") == {n: [("q", "shoes", ["A", "B"])] for n in files}
    assert by_file(shop, "events", "search_id, item_id") == {name: [("q", "B")] for name in files}


@pytest.fixture(scope="module")
def public(tmp_path_factory):
    log = shared("data", "ubi", "ubi_queries_events.ndjson.gz").read_bytes()
    shop = Shop(tmp_path_factory.mktemp("public_ubi"))
    put(shop, "ubi/ubi_queries_events.ndjson.gz", log)
    finished = cli("run", "-w", shop.root)
    assert finished.returncode == 0, finished.stdout + finished.stderr
    return shop, [row for row in map(json.loads, gzip.decompress(log).splitlines()) if "index" not in row]


@pytest.mark.slow
def test_the_public_log_gives_its_serps_with_no_settings(public):
    shop, _ = public
    assert shop.rows("select count(*), count(*) filter (is_zero_hit) from fct_serp") == [(291, 10)]


@pytest.mark.slow
def test_the_public_logs_clicks_are_at_their_items_places(public):
    shop, rows = public
    lists = {
        (row["query_id"], row["user_query"]): row.get("query_response_hit_ids")
        for row in rows
        if "action_name" not in row and json.loads(row.get("query", "{}")).get("size") != 0
    }
    logged = {}
    for row in rows:
        if row.get("action_name") == "click":
            about = row["event_attributes"]
            key = row["query_id"], about["object"]["object_id"]
            logged.setdefault(key, set()).add(about["position"]["ordinal"] + (row["application"] == "esci_ubi_sample"))
    clicks = shop.rows("""
        select s.search_id, s.query_raw, c.item_id, c.position
        from fct_interaction c join fct_serp s using (serp_id) where c.type = 'click'""")
    ways = Counter()
    for id, text, item, position in clicks:
        served = lists[id, text] or []
        ways[item in served] += 1
        assert position in ({served.index(item) + 1} if item in served else logged[id, item])
    asked = {id for id, _ in lists}
    assert len(clicks) == sum(row.get("action_name") == "click" and row["query_id"] in asked for row in rows)
    assert ways[True] and ways[False]


@pytest.mark.slow
def test_every_row_of_the_public_log_is_accounted_for(public):
    shop, rows = public
    events = [row for row in rows if row.get("action_name") not in (None, "impression")]
    items = [((row["event_attributes"] or {}).get("object") or {}).get("object_id") for row in events]
    names = ("action_name", "timestamp", "query_id", "client_id")
    distinct = len({(item, *map(row.get, names)) for item, row in zip(items, events, strict=True)})
    impressions = 3448 - len(events)
    assert shop.rows("""
        select table_name, sum(rows_read), sum(rows_kept), sum(rows_duplicate), sum(rows_rejected)
        from mart_data_quality_daily where check_type = 'rows' group by all order by all""") == [
        ("events", len(events), distinct, len(events) - distinct, 0),
        ("impressions", impressions, impressions, 0, 0),
        ("searches", 473, 291, 0, 182),
    ]


def test_ubis_own_fields_do_not_distinguish_order_lines_but_an_items_details_do(shop):
    def bought(message, **about):
        attributes = {"object": {"object_id": "A", "transaction_id": "t", **about}, "browser": message}
        return {"action_name": "purchase", "timestamp": at("10:00"), "message": message, "event_attributes": attributes}

    shop.deliver("ubi", [bought(text, description=text) for text in ("first", "again")], "copies")
    shop.deliver("ubi", [bought("same", object_detail={"size": size}) for size in "SM"], "sizes")
    assert [text.split()[0] for text in land(shop).refused] == ["inbox/ubi/sizes"]
