"""Each source of bad news, alone on a quiet day, reaches both the verdict and the webhook."""

import re
import shutil
from datetime import date

import pytest

from serpmart import warehouse
from serpmart.alerts import URL_VARIABLE, notify_webhook
from serpmart.base.errors import UsageError
from serpmart.explain import explain
from serpmart.ingest import ingest
from tests.report.pages import Page, text
from tests.support import Shop, at, event, search
from tests.webhook import set_clock, webhook

pytestmark = pytest.mark.slow
LAST = 9


def deliver_day(shop, day, labels=lambda n: {}):
    """400 searches, of which 120 have a click."""
    ids = [{"user": f"u{n}", "search_id": f"{day}-{n}"} for n in range(400)]
    rows = [search(when=at("09:00", day, n), **({"latency_ms": 100 + n % 7} | ids[n] | labels(n))) for n in range(400)]
    shop.deliver("searches", rows)
    shop.deliver("events", [event("click", at("09:00", day, n + 5), **ids[n]) for n in range(120)])


@pytest.fixture(scope="module")
def quiet(tmp_path_factory):
    shop = Shop(tmp_path_factory.mktemp("quiet"))
    shop.deliver("blocklist", [{"item_id": "X"}])
    for day in range(1, LAST + 1):
        deliver_day(shop, day)
    assert shop.run().is_ok
    return shop


@pytest.fixture
def shop(quiet, tmp_path, monkeypatch):
    set_clock(monkeypatch, "2026-12-10T08:00")
    return Shop(shutil.copytree(quiet.root, tmp_path / "copy"))


@pytest.fixture
def told(monkeypatch):
    with webhook() as server:
        monkeypatch.setenv("no_proxy", "*")
        monkeypatch.setenv(URL_VARIABLE, server.url)
        yield server.messages


@pytest.mark.parametrize("moment", ["2026-12-10T08:00", "2026-12-11T01:59"])
def test_with_no_bad_news_the_day_is_normal_and_the_webhook_silent(shop, told, tmp_path, monkeypatch, moment):
    set_clock(monkeypatch, moment)
    notify_webhook(shop.workspace)
    page = Page.of(shop, tmp_path)
    assert (page.headline, told) == ("A normal day", [])
    assert re.search(r"All \d+ checks passed", page.text("quality"))
    assert text(page.figure("Blocked impressions").find("h3/b")) == "0"


@pytest.mark.parametrize(("moment", "age"), [("2026-12-11T02:00", 2), ("2026-12-16T08:00", 7)])
def test_old_logs_are_no_normal_morning(shop, told, tmp_path, monkeypatch, moment, age):
    set_clock(monkeypatch, moment)
    notify_webhook(shop.workspace)
    notify_webhook(shop.workspace)
    page, [message] = Page.of(shop, tmp_path), told
    assert page.headline == "These figures are out of date"
    assert f"The newest day is Wed 9 Dec, {age} days before" in page.text("verdict")
    assert f"The newest day is 2026-12-09, {age} days before" in message["text"]
    assert Page.of(shop, tmp_path, date(2026, 12, 8)).headline == "A normal day"


@pytest.mark.parametrize("folder", ["searches", "blocklist", "items", "judgments"])
def test_a_refused_file_is_bad_news_each_time_that_it_comes(shop, told, tmp_path, folder):
    file = shop.root / "inbox" / folder / "broken.parquet"
    file.parent.mkdir(exist_ok=True)
    for is_there in (True, True, False, True):
        file.write_bytes(b"PAR1 cut off") if is_there else file.unlink()
        ingest(shop.workspace)
        notify_webhook(shop.workspace)
    page, news = Page.of(shop, tmp_path), f"Refused 1 file in inbox/{folder}."
    assert [news in message["text"] for message in told] == [True, True]
    assert page.headline == "Needs attention"
    assert news in page.text("verdict")
    assert "checks passed" not in page.text("quality")
    assert text(page.figure("Blocked impressions").find("h3/b")) == ("–" if folder == "blocklist" else "0")


@pytest.mark.parametrize(
    ("faults", "news"),
    [
        ({"failures": ["The mirror is stale."]}, "The mirror is stale."),
        ({"missing": [(date(2026, 12, 10), "events")]}, "No events logged in the afternoon of Thu 10 Dec"),
    ],
)
def test_a_failed_run_reaches_the_report_without_a_webhook(shop, tmp_path, faults, news):
    notify_webhook(shop.workspace, **faults)
    page = Page.of(shop, tmp_path)
    assert page.headline == "Needs attention"
    assert news in page.text("verdict")


def test_a_breached_guardrail_and_a_test_without_a_control_are_told_once(shop, told, tmp_path, monkeypatch):
    def labels(n):
        if n >= 360:
            return {"experiment": "nameless", "variant": "ab"[n % 2]}
        return {"experiment": "cache", "variant": ("control", "new")[n % 2], "latency_ms": 90 + 20 * (n % 2) + n % 3}

    shop.configure(experiments={"plans": {"cache": {"guardrails": ["mean_latency_ms"]}}})
    for day in (10, 11):
        set_clock(monkeypatch, f"2026-12-{day + 1}T08:00")
        deliver_day(shop, day, labels)
        shop.run()
    page, [message] = Page.of(shop, tmp_path), told
    assert page.headline == "Needs attention"
    for words in (page.text("verdict"), message["text"]):
        assert re.search("guardrail is breached in the experiment “cache”.* 111 ms for “new”, and 91 ms", words)
        assert "“nameless” can't be judged" in words
    assert "実験「cache」でガードレール違反があります" in Page.of(shop, tmp_path, language="ja").text("verdict")


def test_a_typo_that_everyone_corrects_is_listed(shop, tmp_path):
    typos = [search(f"t{n}", at("10:00", LAST, n), f"t{n}", "iphnoe", []) for n in range(30)]
    fixed = [search(f"f{n}", at("10:01", LAST, n), f"t{n}", "iphone") for n in range(30)]
    shop.deliver("searches", [*typos, *fixed])
    shop.deliver("events", [event("click", at("10:02", LAST, n), user=f"t{n}", search_id=f"f{n}") for n in range(12)])
    shop.run()
    page = Page.of(shop, tmp_path)
    assert ["iphnoe", "iphone", "30", "12"] in page.rows("work_list")
    assert "No query stands out" not in page.text("work_list")


def test_what_is_left_out_is_counted_and_a_warning_is_no_normal_day(shop, tmp_path):
    bots = [search(f"b{n}", at("09:01", LAST, n), f"b{n}", user_agent="Googlebot/2.1") for n in range(200)]
    failed = [search(f"f{n}", at("09:02", LAST, n), f"f{n}", is_failed=True) for n in range(3)]
    typed = [search(query, at("09:03", LAST, n), "typist", query) for n, query in enumerate(["sh", "sho", "shoes"])]
    shop.deliver("searches", [*bots, *failed, *typed, bots[0]])
    shop.configure(alerts={"metrics": ["ctr"]})
    shop.run()
    page = Page.of(shop, tmp_path)
    rows = {row[0]: row[1:] for row in page.rows("quality")}
    reasons = ("Served to bots", "Served while the user was still typing", "Failed requests")
    assert [rows[reason] for reason in reasons] == [["200"], ["2"], ["3"]]
    assert rows["searches"][:4] == ["607", "606", "1", "0"]
    assert page.headline == "No alerts, but the data has warnings"


def test_figures_that_the_logs_cannot_give_are_unknown(shop, tmp_path, monkeypatch):
    """A day with no queries, no seconds in its times, and clicks on items that no list has."""
    ids = [{"user": f"u{n}", "search_id": f"10-{n}"} for n in range(400)]
    searches = [search(when=at("09:00", 10, 60 * (n % 7)), query=None, **ids[n]) for n in range(400)]
    searches[0]["latency_ms"] = "timeout"
    shop.deliver("searches", searches)
    shop.deliver("events", [event("click", at("09:07", 10), "17", **ids[n]) for n in range(120)])
    unknown = ["reformulation_rate", "short_clicks", "clicked_impressions"]
    shop.configure(alerts={"metrics": ["ctr", *unknown]})
    set_clock(monkeypatch, "2026-12-11T08:00")
    assert shop.run().is_ok

    page = Page.of(shop, tmp_path)
    figures = {row[0].split()[-1]: row[1] for row in page.rows("trends")}
    assert [figures[name] for name in ("ctr", "unique_serps", *unknown)] == ["30.0%", "–", "–", "–", "–"]
    assert "blocked ones included, is unknown" in page.text("merchandising")
    assert "Clicks by position and by item are unknown" in page.text("positions")
    assert {row[0]: row[1:] for row in page.rows("quality")}["searches"][4] == "1"
    assert shop.rows("select metric from mart_alert_daily where metric_date = '2026-12-10'") == [("ctr",)]
    with warehouse.connect(shop.workspace) as db:
        assert explain(db, shop.workspace.settings, "ctr").after == 0.3
        for name in unknown:
            with pytest.raises(UsageError, match=f"{name} is unknown on 2026-12-10"):
                explain(db, shop.workspace.settings, name)
