import logging
import re
import shutil
import socket
from itertools import product

import pytest
import yaml

from serpmart.alerts import URL_VARIABLE, notify_webhook
from serpmart.config import Settings
from serpmart.explain import Cause, Explanation, wording
from serpmart.explain.metrics import find_metric
from serpmart.phrases import Phrases
from tests.explain.shoe_shop import SETTINGS, december
from tests.support import at, event, search
from tests.webhook import SECRET, set_clock, webhook

pytestmark = pytest.mark.slow


@pytest.fixture
def hook(monkeypatch):
    set_clock(monkeypatch, "2026-11-30T08:00")
    with webhook() as server:
        monkeypatch.setenv("no_proxy", "*")
        monkeypatch.setenv(URL_VARIABLE, server.url)
        yield server


@pytest.fixture
def tell(shop, shoe_shops):
    shop.configure(**SETTINGS)

    def on_morning(number):
        shutil.copy(shoe_shops[number].workspace.warehouse, shop.root)
        return notify_webhook(shop.workspace)

    return on_morning


def alerts_in(message):
    return [line for line in message["text"].splitlines() if line.startswith("•")]


def test_each_recent_alert_is_told_once(hook, tell):
    assert tell(0) == tell(0) == []
    [first] = hook.messages
    assert len(alerts_in(first)) == 10
    assert "2026-12-02" not in first["text"]
    assert tell(2) == tell(2) == []
    [_, second] = hook.messages
    assert sorted(line.split(" on ")[0] for line in alerts_in(second)) == ["• Conversion rate", "• Revenue per search"]


def test_a_query_can_neither_mention_nor_link(hook, tell):
    tell(0)
    [message] = hook.messages
    assert "&lt;!channel&gt; @all [x](http://x.example) [bold]&amp;" in message["text"].replace("\u200b", "")
    assert not [live for live in ("<", ">", "@all", "](", "://", "x.example") if live in message["text"]]
    assert message["mrkdwn"] is False


def test_it_speaks_japanese(hook, tell, shop):
    shop.configure(**SETTINGS, alerts={"language": "ja"})
    tell(0)
    assert "「search」で、ゼロ件ヒット率が29.8%に上がりました。予測は4.76%" in hook.messages[0]["text"]


@pytest.mark.parametrize("fault", [500, 302, "refused", "no scheme", "space", "bad port"])
def test_a_failure_is_a_warning_without_the_url_and_is_made_good(hook, tell, shop, monkeypatch, caplog, fault):
    caplog.set_level(logging.DEBUG)
    with socket.socket() as deaf, monkeypatch.context() as patch:
        deaf.bind(("127.0.0.1", 0))
        urls = {
            "refused": f"http://127.0.0.1:{deaf.getsockname()[1]}/{SECRET}",
            "no scheme": hook.url.removeprefix("http://"),
            "space": f"{hook.url} x",
            "bad port": f"http://127.0.0.1:{SECRET}/",
        }
        patch.setenv(URL_VARIABLE, urls.get(fault, hook.url))
        patch.setattr(hook, "status", 500 if fault in urls else fault)
        [warning] = tell(0)
    assert "not told of 10" in warning
    assert SECRET not in warning + caplog.text + (shop.workspace.state / "alerts-told.json").read_text()
    assert tell(0) == []
    assert [len(alerts_in(message)) for message in hook.messages] == [10]


def test_a_stray_row_in_the_future_silences_nothing(hook, shop):
    shop.deliver("blocklist", [{"item_id": "A"}])
    rows = [search(f"s{n}", at("10:00"), f"u{n}") for n in range(30)]
    shop.deliver("searches", [*rows, search("stray", at("10:00", day=20), items="B")])
    shop.run()
    assert [alerts_in(message) for message in hook.messages] == [["• Blocked items were shown 30 times on “search”."]]


def test_runs_tell_what_is_owed_and_a_backfill_tells_nothing(hook, shop):
    shop.deliver("blocklist", [{"item_id": "A"}])
    shop.deliver("searches", [search("s1", at("10:00", day=10))])
    hook.status = 503
    report = shop.run()
    assert report.is_ok
    assert "status 503" in report.summary()

    hook.status = 200
    shop.deliver("searches", [search("s2", at("10:00", day=20), items="B"), search("s0", at("10:00", day=1))])
    shop.run()
    assert shop.rows("select day(metric_date) from mart_alert_daily where is_alert order by 1") == [(1,), (10,)]
    assert notify_webhook(shop.workspace) == []
    [message] = hook.messages
    assert message["text"] == "serpmart: alerts for 2026-12-10\n• Blocked items were shown once on “search”."


def test_a_blocked_day_is_told_once_for_each_cause(hook, shop):
    def strays(first):
        return [event("click", at("10:00", seconds=n), search_id=f"x{n}") for n in range(first, first + 60)]

    shop.deliver("searches", [search("s1", at("10:00"))])
    shop.deliver("events", strays(0))
    assert list(shop.run().blocked) == [december(1)]
    [message] = hook.messages
    assert message["text"].startswith("serpmart: 2026-12-01 is held back\n• 60 of 60 clicks match no search.")

    # The backfill finds the first cause again, with other figures, and a second.
    check = {"type": "expect_table_row_count_to_be_between", "kwargs": {"min_value": 3}, "message": "Quiet,\n@all"}
    shop.workspace.suites.mkdir(exist_ok=True)
    (shop.workspace.suites / "fct_serp.yml").write_text(yaml.safe_dump({"expectations": [check]}))
    shop.deliver("events", strays(60))
    shop.configure(alerts={"language": "ja"})
    assert len(shop.run(december(1), december(1)).blocked[december(1)]) == 2
    shop.run()
    [_, second] = hook.messages
    assert second["text"] == "serpmart: 2026-12-01の公開を保留しています\n• Quiet, @\u200ball"

    (shop.workspace.state / "alerts-told.json").unlink()
    notify_webhook(shop.workspace)
    assert "• クリック120件のうち120件が、どの検索にも紐付きません。" in hook.messages[2]["text"]


def test_logs_that_never_came_are_told_once_though_nothing_is_published_or_the_webhook_is_down(hook, shop):
    missing = [(december(n), "searches") for n in range(1, 13)]
    hook.status = 500
    [warning] = notify_webhook(shop.workspace, missing)
    assert "not told of 12" in warning
    hook.status = 200
    assert notify_webhook(shop.workspace) == notify_webhook(shop.workspace, missing) == []
    [message] = hook.messages
    lines = message["text"].splitlines()
    assert lines[:2] == [
        "serpmart: 2026-12-12 is held back",
        "• No searches logged in the afternoon of 2026-12-12 or later have reached the inbox.",
    ]
    assert lines[20:] == ["2 more: see serpmart status."]


def test_a_refused_file_is_told_once_and_without_its_contents(hook, shop):
    folder = shop.root / "inbox" / "searches"
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "no-header.csv").write_text("s1,2026-12-01 10:00,user-7\ns2,2026-12-01 10:05,user-8\n")

    assert shop.run().ingest.refused
    shop.run()

    assert [message["text"] for message in hook.messages] == [
        "serpmart: files were refused\n"
        "• Refused 1 file in inbox/searches. Its rows are not in any figure. See why with serpmart status."
    ]


def test_a_wait_that_could_not_be_told_is_dropped_once_its_day_is_published(hook, shop):
    hook.status = 500
    assert notify_webhook(shop.workspace, [(december(1), "searches")])
    hook.status = 200
    shop.deliver("searches", [search("s1", at("10:00"))])

    assert shop.run().published == [december(1)]
    assert hook.messages == []


def test_what_failed_the_run_is_told_once_a_day(hook, shop):
    for _ in range(2):
        assert notify_webhook(shop.workspace, [], ["The mirror is\nstale."]) == []
    assert [message["text"] for message in hook.messages] == ["serpmart: the run failed\n• The mirror is stale."]


def test_a_query_is_quoted_only_if_ten_known_users_typed_it(hook, shop):
    def burst(surface, ids):
        rows = [search(f"{surface}{n}", at("10:00", 9, 300 * n), None, f"secret {surface}", "") for n in range(90)]
        return [row | {"surface": surface} | ids(n) for n, row in enumerate(rows)]

    typists = {
        "ten": lambda n: {"user_id": f"t{n % 10}"},
        "nine": lambda n: {"user_id": f"n{n % 9}"},
        "nobody": lambda n: {},
        "sessions": lambda n: {"session_id": f"s{n}"},
    }
    usual = product(typists, range(1, 10), range(200))
    rows = [search(f"{s}-{day}-{n}", at("10:00", day, n), f"{s}{n}", surface=s) for s, day, n in usual]
    shop.deliver("searches", rows + [row for surface, ids in typists.items() for row in burst(surface, ids)])
    shop.configure(alerts={"metrics": ["zero_hit_rate"]})
    shop.run()
    [message] = hook.messages
    assert re.findall(r"secret \w+", message["text"]) == ["secret ten"]
    assert message["text"].count("a query that is not shown") == 3


def test_a_withheld_query_is_not_named_among_a_categorys_queries():
    cause = Cause("rate", "top_category", "tea", -0.1, 1, 0.4, 0.3, ("common", "secret"))
    explanation = Explanation(
        find_metric(Settings(), "ctr"), "search", december(9), december(2), 0, 0, True, [], [], []
    )
    assert wording.cause(Phrases("en"), cause, explanation, {"secret"}).endswith("Chiefly: “common”.")
