"""`serpmart check` names wrong mappings, and its advice fixes them."""

import gzip
import io
import json
import re

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import yaml

from serpmart.check import check
from serpmart.check.output import format_result
from serpmart.ingest.removal.forgetting import forget
from tests.check.wrong_mappings import BUSY, WRONG, changed, deliver, logs, renamed
from tests.ingest import test_mappings
from tests.ingest.stores import land, put, stored
from tests.sources.test_fetching import SEARCHES, Database
from tests.support import Shop, at, cli, event, search


def printed(shop):
    return "\n".join(format_result(check(shop.workspace), "UTC"))


def merged(own, suggested):
    if not isinstance(own, dict):
        return suggested
    return own | {key: merged(own.get(key), value) for key, value in suggested.items()}


def follow(shop, result):
    """Do just what the printed advice says."""
    text = "\n".join(format_result(result, "UTC"))
    if suggested := yaml.safe_load(text.partition("then check again:")[2]):
        shop.configure(**merged(yaml.safe_load((shop.root / "serpmart.yml").read_text()), suggested))
    for theirs, ours, file in re.findall(r": (\w+) is not read.* Name it (\w+) in (\S+\.sql)", text):
        (shop.root / file).write_text((shop.root / file).read_text().replace(f"as {theirs}", f"as {ours}"))
    for column, file in re.findall(r"select (.* as page) in (\S+\.sql)", text):
        (shop.root / file).write_text((shop.root / file).read_text().replace(" page,", f" {column},"))


def assert_stores_the_true_logs(shop):
    assert land(shop).refused == []
    searches, events = logs()
    columns = "search_id, logged_us / 1e6, has_zone, query, page, total_hits, user_agent"
    assert stored(shop, "searches", columns) == sorted(
        (s["search_id"], s["searched_at"].timestamp(), True, s["query"], s["page"], 40, s["user_agent"])
        for s in searches
    )
    kinds = shop.workspace.settings.events.by_type()
    found = stored(shop, "events", "type, search_id, logged_us / 1e6, item_id, position, revenue")
    assert {(kinds[type], *rest) for type, *rest in found} == {
        (
            kinds[e["type"]],
            e["search_id"],
            e["occurred_at"].timestamp(),
            e["item_id"],
            e.get("position"),
            e.get("revenue"),
        )
        for e in events
    }


@pytest.mark.parametrize("name", WRONG)
def test_a_wrong_mapping_is_named_and_the_advice_fixes_it(shop, name):
    WRONG[name].deliver(shop)
    result = check(shop.workspace)
    for pattern in WRONG[name].named:
        assert any(re.search(pattern, finding.text) for finding in result.findings), (pattern, result.findings)
    follow(shop, result)
    assert check(shop.workspace).findings == []
    assert_stores_the_true_logs(shop)


def test_a_right_mapping_has_no_fault_and_nothing_is_stored(shop):
    deliver(shop)
    before = sorted(shop.root.rglob("*"))
    done = cli("check", "-w", shop.root)
    assert done.returncode == 0 and "No fault" in done.stdout and sorted(shop.root.rglob("*")) == before
    clicks = sum(row["type"] == "click" for row in logs()[1])
    assert f"{clicks} of {clicks} (100%) with a search_id find their search" in done.stdout
    assert re.search(r"total_hits +total_hits +100% +40\n", done.stdout)
    assert re.search(rf"click +click +{clicks}\n", done.stdout)


def test_nested_japanese_and_catalogue_names_pages_and_controls_are_put_right_in_steps(shop):
    def nested(row):
        own = {
            "member": {"id": row["user_id"]},
            "results": [{"sku": id} for id in row["item_ids"]],
            "p": row["page"] - 1,
        }
        own |= {"ab_test": "rank", "bucket": "AB"[len(row["query"]) % 2], "検索語": row["query"]}
        return {name: row[name] for name in ("search_id", "searched_at", "total_hits", "user_agent")} | own

    deliver(shop, nested, renamed(type="種別", position="rank", revenue="line_total", quantity="qty"))
    put(shop, "items/a.csv", "sku,価格,name\nP001,630,hat\n")
    for _ in range(3):
        follow(shop, check(shop.workspace))
    assert check(shop.workspace).findings == []
    assert_stores_the_true_logs(shop)
    settings = shop.workspace.settings
    assert settings.inputs.searches.columns.items() >= {"user_id": "member.id", "item_ids": "results.*.sku"}.items()
    assert settings.inputs.items.columns == {"item_id": "sku", "price": "価格"}
    assert settings.experiments.plan("rank").control == "A"


def test_a_workspace_in_the_wrong_zone_is_told_its_users_offset(shop):
    deliver(shop)
    shop.configure(timezone="UTC")
    [finding] = check(shop.workspace).findings
    assert "near UTC+9, set timezone" in finding.text


def test_a_select_is_told_to_give_a_missing_column_and_count_positions_from_1(shop):
    deliver(shop, events=changed("position", lambda row: row["position"] - 1), select="select search_id from delivery")
    (shop.root / "selects/events").mkdir()
    (select := shop.root / "selects/events/events.sql").write_text("select type, occurred_at, position from delivery")
    text = printed(shop)
    assert "selects/app/searches.sql gives no column searched_at" in text and "inputs" not in text
    [column] = re.findall(r"from 0, select (.*) in selects/events/events.sql", text)
    select.write_text(f"select type, occurred_at, {column} from delivery")
    land(shop)
    assert stored(shop, "events", "min(position)") == [1]


def test_examples_show_no_id_personal_text_ignored_cell_or_forgotten_user(shop):
    shop.deliver("searches", [search("s0", at("09:00"), "gone", "secret wish")])
    land(shop)
    forget(shop.workspace, ["gone"])
    rows = [search("s1", at("10:00"), "gone", "secret wish"), search("s2", at("11:00"), "hanako7", "to a@b.jp\x1b[2J")]
    shop.deliver("searches", [row | {"address": "1 Private Road"} for row in rows])
    put(shop, "events/no_header.csv", "2026-12-01 10:00,click,hanako7,A\n")
    done = cli("check", "-w", shop.root)
    assert done.returncode == 1 and "[email]" in done.stdout and "xxxxxx0" in done.stdout
    assert not re.search("secret|gone|hanako|a@b|Private|\x1b", done.stdout)
    shop.configure(privacy={"mask_queries": False})
    assert "a@b.jp" in printed(shop)


def as_csv(rows):
    cells = ([*row.values()][:4] for row in rows)
    lines = (
        f'{id},{user},{when},"{query}{chr(10) * (n % 50 == 0)}"\n' for n, (id, user, when, query) in enumerate(cells)
    )
    return "Searches\nsearch_id,user_id,searched_at,query\n" + "".join(lines)


def as_parquet(rows):
    pq.write_table(pa.Table.from_pylist(rows), stream := io.BytesIO())
    return stream.getvalue()


def as_lines(rows):
    return "".join(json.dumps(row, default=str) + "\n" for row in rows)


@pytest.mark.parametrize("form", [as_lines, as_csv, as_parquet, lambda rows: gzip.compress(as_lines(rows).encode())])
def test_the_sample_of_a_large_file_has_whole_rows_of_every_hour_and_neighbouring_clicks(shop, monkeypatch, form):
    monkeypatch.setattr("serpmart.check.trial._FOLDER_BYTES", 250_000)
    searches, events = logs(8_000)
    shop.configure(timezone="Asia/Tokyo")
    put(shop, "searches/day", form(sorted(searches, key=lambda row: row["searched_at"])))
    put(shop, "events/day", as_lines(sorted(events, key=lambda row: row["occurred_at"])))
    result = check(shop.workspace)
    assert result.findings == [] and result.covers_day and sum(result.hours) < 4_000
    assert [n / sum(result.hours) for n in result.hours] == pytest.approx([n / sum(BUSY) for n in BUSY], abs=0.03)
    assert re.search(r"\((9\d|100)%\) with a search_id", result.clicks[1])


def test_an_unsorted_sample_is_no_fault_and_damage_is_named(shop, monkeypatch):
    monkeypatch.setattr("serpmart.check.trial._FOLDER_BYTES", 100_000)
    searches, events = logs(3_000)
    shop.configure(timezone="Asia/Tokyo")
    put(shop, "searches/day", as_lines(sorted(searches, key=lambda row: row["user_id"])))
    put(shop, "events/day", as_lines(events))
    put(shop, "impressions/cut.gz", gzip.compress(as_lines(events).encode())[:-500])
    put(shop, "predictions/cut.parquet", as_parquet(searches)[:-500])
    put(shop, "serches/a.csv", "x")
    texts = [finding.text for finding in check(shop.workspace).findings]
    assert len(texts) == 3 and "Did you mean 'searches'" in texts[0] and all("cut off" in text for text in texts[1:])


@pytest.mark.parametrize("name", ["segment", "snowplow", "algolia"])
def test_the_ready_mappings_have_no_fault(tmp_path, name):
    result = check(test_mappings.visited(tmp_path, name, getattr(test_mappings, name)()).workspace)
    assert result.findings == [] and not any(mapped.unread for mapped in result.mapped)


def test_ubi_is_checked_and_an_empty_inbox_says_so(tmp_path):
    shop = Shop(tmp_path)
    assert "nothing to check" in printed(shop)
    asked = {"query_id": "q", "user_query": "hat", "timestamp": at("10:00"), "query_response_hit_ids": ["A"]}
    about = {"object": {"object_id": "A", "object_detail": {"price": 5}}}
    shop.deliver(
        "ubi", [asked, {"action_name": "click", "query_id": "q", "timestamp": at("10:01"), "event_attributes": about}]
    )
    text = printed(shop)
    assert re.search(r"query +user_query +50% +hat", text) and "1 of 1 (100%) on a known list" in text
    assert "revenue: event_attributes.object.object_detail.price" in text


def test_a_source_is_sampled(shop, monkeypatch):
    database = Database(shop, monkeypatch)
    database.add("2a", "2b")
    database.configure(searches=SEARCHES.replace("*", "search_id, searched_at, query as keyword"))
    follow(shop, check(shop.workspace))
    assert re.search(r"query +keyword +100% +hat", printed(shop)) and not stored(shop, "searches", "query")
    land(shop)
    assert stored(shop, "searches", "query") == ["hat", "hat"]


def test_status_names_the_missing_control_and_that_advice_works(shop):
    from serpmart.pipeline.status import status

    rows = [search(f"s{n}", at("10:00"), f"u{n}", experiment="rank", variant="xy"[n % 2]) for n in range(6)]
    shop.deliver("searches", rows)
    shop.deliver("events", [event("click", at("10:01"), user=f"u{n}", search_id=f"s{n}") for n in range(3)])
    shop.run()
    lacking = [need for need, metrics in status(shop.workspace).unfilled.items() if "lift" in metrics]
    assert lacking == ["the name of the control (set experiments.plans.rank.control to x or y)"]
    shop.configure(experiments={"plans": {"rank": {"control": "x"}}})
    [day] = status(shop.workspace).published
    shop.run(day, day)
    assert not any("lift" in metrics for metrics in status(shop.workspace).unfilled.values())
