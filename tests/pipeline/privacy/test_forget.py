import json
import shutil
from datetime import date

import pytest
from typer.testing import CliRunner

from serpmart import pipeline
from serpmart.base.errors import UsageError
from serpmart.cli import app
from serpmart.ingest.removal.forgetting import forget
from serpmart.storage.ledger import REJECTS
from tests.pipeline.privacy.scanning import files_holding, in_mirror, stored
from tests.support import Shop, at, event, search
from tests.warehouses import assert_same_warehouse

USER = "Zoë O'Quill"
# Everything that only their rows hold.
THEIRS = [USER, "their-phone", "their-visit", "their-search", "their-order", "their-event", "their secret"]
ARM = {"experiment": "ranker", "variant": "control"}


def their_logs():
    return {
        "searches": [
            search("their-search-1", at("10:00"), USER, "their secret", client_id="their-phone", **ARM),
            search("their-search-2", at("09:00", day=2), "guest", "their secret", None, client_id="their-phone"),
            search("their-search-3", at("11:00", day=2), USER, session_id="their-visit", teams=list("aba")),
            search("their-search-4", at("11:05", day=2), None, "their secret", session_id="their-visit"),
        ],
        "impressions": [{"search_id": "their-search-2", "position": 1, "item_id": "A"}],
        "events": [
            event("click", at("10:01"), user=None, search_id="their-search-1", event_id="their-event-1"),
            event("like", at("09:01", day=2), user=None, client_id="their-phone", event_id="their-event-2"),
            event("purchase", at("10:02"), user=USER, order_id="their-order", revenue=50),
            event("refund", at("12:00", day=2), user=None, order_id="their-order"),
        ],
        "predictions": [{"predicted_at": at("10:00"), "predicted": 1, "actual": 5, "user_id": USER}],
        "judgments": [{"user_id": USER, "item_id": "A", "grade": 1}],
        "runs/2026-12-02": [{"user_id": USER, "item_id": "A", "score": 1}],
    }


def other_logs():
    return {
        "searches": [
            search("s1", at("10:00"), "u1", **ARM),
            search("s2", at("10:00", day=2), "u2", items=None),
            search("s3", at("10:00", day=2), None, client_id="c3"),
        ],
        "impressions": [{"search_id": "s2", "position": 1, "item_id": "A"}],
        "events": [event("click", at("10:01"), search_id="s1"), event("purchase", at("10:05"), revenue=7)],
        "predictions": [{"predicted_at": at("10:00"), "predicted": 1, "actual": 2, "user_id": "u1"}],
        "judgments": [{"user_id": "u1", "item_id": "A", "grade": 1}],
        "runs/2026-12-02": [{"user_id": "u1", "item_id": "B", "score": 1}],
    }


def deliver(shop, *logs, name="log.jsonl"):
    for folder in logs[0]:
        shop.deliver(folder, [row for log in logs for row in log[folder]], name)


@pytest.mark.slow
def test_no_file_and_no_mirror_holds_a_forgotten_user(shop, tmp_path, postgres, monkeypatch):
    never_knew = Shop(tmp_path / "never")
    deliver(never_knew, other_logs())
    never_knew.run()
    monkeypatch.setenv("SERPMART_POSTGRES_URL", url := postgres.new_database())
    deliver(shop, other_logs(), their_logs())
    unreadable = shop.deliver("events", [event("click", "never", user=USER)])
    unreadable.write_text(unreadable.read_text() + json.dumps(event("click", "never", user=USER)))
    shop.run()
    # Leave replaced files in the raw store, and a chunk that a DAG gave up on.
    shop.configure(inputs={"events": {"position_base": 0}})
    pipeline.ingest_logs(shop.workspace)
    pipeline.build_facts(shop.workspace, *pipeline.plan(shop.workspace, date(2026, 12, 1)))
    before = " ".join(files_holding(shop.root, THEIRS))
    places = ("raw/rejects", "raw/impressions", "runs/dag-", "collections", "lake/state_", "offline_query", "warehouse")
    assert [place for place in places if place not in before] == []
    assert "their secret" in in_mirror(url)

    done = CliRunner().invoke(app, ["forget", USER, "-w", str(shop.root)], catch_exceptions=False)

    assert done.exit_code == 0, done.stdout
    assert "4 in events, 1 in impressions, 1 in predictions, 2 in rejects, 4 in searches" in done.stdout
    assert "Remove the user from the inbox" in done.stdout
    assert files_holding(shop.root, THEIRS) == []
    assert [text for text in THEIRS if text.lower() in in_mirror(url).lower()] == []
    assert_same_warehouse(shop.root, never_knew.root, ignore=["mart_data_quality_daily"])

    deliver(shop, their_logs(), other_logs())
    shutil.copy(unreadable, unreadable.with_name("again.jsonl"))
    shop.configure(inputs={"events": {"position_base": 1}})
    shop.run()

    assert files_holding(shop.root, THEIRS) == []
    assert_same_warehouse(shop.root, never_knew.root, ignore=["mart_data_quality_daily"])


@pytest.mark.slow
def test_a_blocked_day_loses_the_user_too_and_any_run_finishes_the_job(shop):
    deliver(shop, other_logs(), their_logs())
    # A second user's id is also a stranger's session_id.
    searches = [search("s4", at("15:00"), None, session_id="42"), search("their-search-5", at("15:00"), "42")]
    shop.deliver("searches", [*searches, search("s5", at("16:00"), None)])
    clicks = [event("click", at("15:01"), "B", None, search_id="s4", session_id="42")]
    shop.deliver("events", [*clicks, event("click", at("16:01"), user=USER, search_id="s5")])
    shop.run()
    shop.deliver("events", [event("click", at("13:00", seconds=n), search_id=f"lost{n}") for n in range(300)])
    forget(shop.workspace, [USER, "42"])

    report = shop.run()

    assert list(report.blocked) == [date(2026, 12, 1)]
    assert "The marts of 2026-12-01 may count a forgotten user" in report.summary()
    assert files_holding(shop.root, THEIRS[:-1]) == []
    assert all(
        "mart_" in name or name == "warehouse.duckdb" or "state_click" in name
        for name in files_holding(shop.root, THEIRS[-1:])
    )
    assert shop.rows("select search_id from fct_serp order by 1") == [(f"s{n}",) for n in range(1, 6)]
    assert shop.rows("select search_id from fct_interaction order by 1") == [("s1",), ("s4",)]
    assert shop.rows("select count(*) from fct_impression where search_date = '2026-12-01'") == [(9,)]


def test_other_users_of_their_client_keep_their_rows(shop):
    rows = [search("mine", at("10:00"), "7", client_id="c"), search("nobodys", at("10:01"), None, client_id="c")]
    rows += [search("a-friends", at("10:05"), "007", client_id="c"), search("s", at("10:03"), "70", session_id="7")]
    shop.deliver("searches", rows)
    pipeline.ingest_logs(shop.workspace)

    assert forget(shop.workspace, ["7"]) == {"searches": 2}
    assert stored(shop, "searches", "search_id") == ["a-friends", "s"]


def test_a_client_id_that_many_users_have_is_not_followed(shop):
    rows = [search(f"s{n}", at("10:00"), f"u{n}", client_id="web") for n in range(12)]
    shop.deliver("searches", [*rows, search("anonymous", at("10:00"), None, client_id="web")])
    pipeline.ingest_logs(shop.workspace)

    assert forget(shop.workspace, ["u1"]) == {"searches": 1}
    assert "anonymous" in stored(shop, "searches", "search_id")


def test_a_user_forgotten_before_their_logs_come_is_left_out_with_what_is_tied_to_them(shop):
    assert forget(shop.workspace, [USER]) == {}
    deliver(shop, other_logs(), their_logs())
    broken = f"occurred_at;type;user_id\nnever;click;{USER}\nnever;click;u1\n{at('10:00')};like;u1\n"
    (shop.root / "inbox/events/a.csv").write_text(broken, encoding="utf-8")

    pipeline.ingest_logs(shop.workspace)

    assert files_holding(shop.root, THEIRS) == []
    assert stored(shop, "searches", "search_id") == ["s1", "s2", "s3"]
    assert [text and "u1" in text for text in stored(shop, REJECTS, "row_text")] == [None, True]


@pytest.mark.parametrize("user", ["Guest", "0", " "])
def test_a_placeholder_is_not_forgotten(shop, user):
    with pytest.raises(UsageError, match="stands for nobody"):
        forget(shop.workspace, [user])
