"""One `serpmart airflow` on a Tokyo workspace, under the real scheduler. The last test stops it."""

import re
import signal
import stat
from datetime import date, datetime, timedelta
from zoneinfo import ZoneInfo

import psutil
import pytest
import yaml
from playwright.sync_api import expect, sync_playwright

from tests.orchestration.server import BACKFILL, DAILY, PATIENCE_SECONDS, deliver, eventually, published, serving
from tests.ports import reserved_port
from tests.support import Shop, cli, program
from tests.webhook import webhook

pytestmark = pytest.mark.slow
ONE_DAY = timedelta(days=1)
TITLE = "靴屋の検索"


def june(*numbers):
    return {date(2026, 6, number) for number in numbers}


def await_state(airflow, run_id, task, state):
    eventually(lambda: airflow.tasks(DAILY, run_id)[task]["state"] == state)


@pytest.fixture(scope="module")
def due():
    """So long ago that the logs come as an afternoon's export does, under the default wait."""
    return datetime.now(ZoneInfo("Asia/Tokyo")) - timedelta(hours=13)


@pytest.fixture(scope="module")
def shop(tmp_path_factory, due):
    folder = tmp_path_factory.mktemp("airflow") / "it's [a] 100% shop"
    shop = Shop(folder, timezone="Asia/Tokyo", schedule={"at": f"{due:%H:%M}"}, report={"title": TITLE})
    deliver(shop, [due.date() - 2 * ONE_DAY])
    return shop


@pytest.fixture(scope="module")
def hook():
    with webhook() as server:
        yield server


@pytest.fixture(scope="module")
def airflow(shop, hook):
    with serving(shop, hook, AIRFLOW__CORE__EXECUTOR="CeleryExecutor") as server:  # meant for another Airflow
        yield server


@pytest.fixture(scope="module")
def night(airflow, shop, due):
    """The first nightly run, whose logs come late, after a broken file. It is run again once that file is removed.

    Then June's logs are delivered for backfills to build.
    """
    (run,) = eventually(lambda: airflow.runs(DAILY, "scheduled"))
    run_id = run["dag_run_id"]
    await_state(airflow, run_id, "wait_for_logs", "up_for_reschedule")
    broken = shop.deliver("searches", [{"colour": "red"}], "broken.jsonl")
    airflow.clear_task(DAILY, run_id, "wait_for_logs")
    await_state(airflow, run_id, "wait_for_logs", "up_for_reschedule")
    was_published_early = (shop.root / "warehouse.duckdb").exists()
    deliver(shop, [due.date() - ONE_DAY, due.date()])
    airflow.clear_task(DAILY, run_id, "wait_for_logs")
    first_state = airflow.ended_runs(DAILY, "scheduled", 1)[run_id]
    days = published(shop)
    broken.unlink()
    airflow.clear_task(DAILY, run_id, "ingest", include_downstream=True)
    states = airflow.ended_runs(DAILY, "scheduled", 1)
    deliver(shop, june(*range(1, 13)))
    return states, days, was_published_early, first_state


@pytest.fixture
def page(airflow, night):
    """Chromium in UTC, logged in. The pages may ask for nothing but Airflow's own address."""
    quiet = ["--disable-background-networking", "--disable-component-update", "--disable-quic", "--disable-gpu"]
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=program("chromium"), args=quiet)
        page = browser.new_page(base_url=airflow.url, timezone_id="UTC", locale="en-US", reduced_motion="reduce")
        page.set_default_timeout(PATIENCE_SECONDS * 1000)
        outside = []

        def refuse(route):
            outside.append(route.request.url)
            route.abort()

        page.route(re.compile(rf"^(?!{re.escape(airflow.url)}/)"), refuse)
        page.goto("/")
        page.fill("input[name=username]", "admin")
        page.fill("input[name=password]", airflow.password)
        page.keyboard.press("Enter")
        page.get_by_role("link", name="Explorer").wait_for()
        yield page
        browser.close()
    assert not outside


def open_trigger_form(page, dag):
    page.goto(f"/dags/{dag}")
    page.get_by_role("button", name="Trigger").first.click()
    return page.get_by_role("dialog").first


def test_the_nightly_run_waits_then_publishes_yesterday_and_the_earlier_day(night, due):
    states, days, was_published_early, _ = night
    yesterday = due.date() - ONE_DAY
    assert states == {f"scheduled__{yesterday}": "success"}
    assert days == {yesterday - ONE_DAY, yesterday}
    assert not was_published_early


def test_a_file_refused_early_in_the_wait_fails_the_run(airflow, night):
    (run_id,), *_, first_state = night
    assert first_state == "failed"
    log = airflow.log(run_id, "report")
    assert "Refused    inbox/searches/broken.jsonl" in log
    assert "Warning    inbox/searches/broken.jsonl" not in log


def test_the_last_task_sums_up_the_late_files_too_and_writes_the_report(airflow, shop, night, due):
    (run_id,) = night[0]
    assert "12 rows in 4 new files" in airflow.log(run_id, "report")
    tasks = airflow.tasks(DAILY, run_id)
    assert tasks.pop("notify")["state"] == "skipped"
    assert max(tasks, key=lambda name: tasks[name]["start_date"]) == "report"
    page = (shop.root / "reports" / f"{due.date() - ONE_DAY}.html").read_text(encoding="utf-8")
    assert TITLE in page
    assert TITLE in airflow.client.get("/serpmart/report").text


def test_workers_fork_from_a_process_that_has_loaded_the_libraries(airflow, night):
    """Python ignores a preload that fails to import, and every task would then just be slow."""
    scheduler = next(one for one in airflow.family() if "scheduler" in " ".join(one.cmdline()))
    (source,) = (one for one in scheduler.children() if "forkserver" in " ".join(one.cmdline()))
    loaded = " ".join(mapped.path for mapped in source.memory_maps())
    assert "deltalake" in loaded
    assert "scipy/stats" in loaded  # which comes last, with Great Expectations
    assert source.children()


def test_a_publish_is_an_event_of_each_mart(airflow, night):
    events = airflow.call("GET", f"assets/events?source_run_id={next(iter(night[0]))}&limit=100")["asset_events"]
    assert {"mart_search_daily", "mart_click_ranking_daily", "mart_day_status"} <= {event["name"] for event in events}


def test_a_backfill_in_reverse_and_all_at_once_publishes_exactly_its_days(airflow, shop, night):
    before = published(shop)
    days = {"from_date": "2026-06-02T00:00:00Z", "to_date": "2026-06-03T00:00:00Z"}
    airflow.start_backfill(run_backwards=True, max_active_runs=10, **days)
    states = airflow.ended_runs(DAILY, "backfill", 2)
    assert states == {f"backfill__{day}T10:00:00+00:00": "success" for day in june(2, 3)}
    assert published(shop) - before == june(2, 3)
    assert airflow.tasks(DAILY, min(states))["chunk.publish"]["rendered_map_index"] == "2026-06-02"


@pytest.mark.parametrize("offset", ["+00:00", "+09:00", "-08:00", "+13:00", "+05:45"])
def test_a_backfill_from_any_browser_would_run_the_days_picked(airflow, offset):
    days = {"from_date": f"2026-05-01T00:00:00{offset}", "to_date": f"2026-05-03T23:59:59.999{offset}"}
    runs = airflow.call("POST", "backfills/dry_run", dag_id=DAILY, **days)["backfills"]
    starts = [datetime.fromisoformat(run["logical_date"]) for run in runs]
    assert starts == [datetime(2026, 5, day, tzinfo=ZoneInfo("Asia/Tokyo")) for day in (1, 2, 3)]


def test_a_browser_in_utc_backfills_through_each_form_and_sees_the_report(airflow, shop, page):
    before, earlier_runs = published(shop), len(airflow.runs(DAILY, "backfill"))
    airflow.close_backfills()

    page.get_by_role("link", name="Explorer").click()
    expect(page.frame_locator("iframe").locator("body")).to_contain_text(TITLE, timeout=PATIENCE_SECONDS * 1000)

    form = open_trigger_form(page, DAILY)
    form.get_by_text("Backfill", exact=True).click()
    for bound in ("From", "To"):
        form.get_by_role("group").filter(has=page.get_by_text(bound, exact=True)).get_by_test_id(
            "datetime-input"
        ).click()
        field = page.get_by_placeholder("YYYY/MM/DD")
        field.fill("2026/06/06")
        form.get_by_text("Date Range").click()
        field.wait_for(state="detached")
    with page.expect_response("**/api/v2/backfills"):
        form.get_by_role("button", name="Run Backfill").click()

    form = open_trigger_form(page, BACKFILL)
    form.locator("#element_first_day").fill("2026-06-08")
    form.locator("#element_last_day").fill("2026-06-09")
    with page.expect_response(f"**/api/v2/dags/{BACKFILL}/dagRuns"):
        form.get_by_role("button", name="Trigger").click()
    page.close()

    assert set(airflow.ended_runs(DAILY, "backfill", earlier_runs + 1).values()) == {"success"}
    assert set(airflow.ended_runs(BACKFILL, "manual", 1).values()) == {"success"}
    assert published(shop) - before == june(6, 8, 9)


def test_the_explorer_sends_a_stranger_to_the_login_and_back(airflow, page):
    for address in ("report", "queries?csv=queries", "explorer.css"):
        assert airflow.stranger.get(f"/serpmart/{address}").status_code == 303
    page.context.clear_cookies()
    page.goto("/serpmart/queries?list=zero_hit&lang=ja")
    page.fill("input[name=username]", "admin")
    page.fill("input[name=password]", airflow.password)
    page.keyboard.press("Enter")
    expect(page.locator(".tabs [aria-current]")).to_have_text("ゼロ件ヒット", timeout=PATIENCE_SECONDS * 1000)


def test_a_passing_fault_is_retried_a_mistake_is_not_and_scratch_is_freed(airflow, shop, night):
    before, lock = published(shop), shop.root / ".serpmart" / "ingest.lock"
    lock.unlink(missing_ok=True)
    lock.mkdir()  # so that opening it fails
    suite = shop.root / "expectations" / "fct_serp.yml"
    suite.parent.mkdir(exist_ok=True)
    suite.write_text("{ not a suite")
    try:
        run_id = airflow.call("POST", f"dags/{DAILY}/dagRuns", logical_date="2026-06-11T00:00:00Z")["dag_run_id"]
        await_state(airflow, run_id, "ingest", "up_for_retry")
        lock.rmdir()
        airflow.clear_task(DAILY, run_id, "ingest")
        assert airflow.ended_runs(DAILY, "manual", 1) == {run_id: "failed"}
    finally:
        suite.unlink()
    assert run_id.startswith("manual__2026-06-11")
    tasks = airflow.tasks(DAILY, run_id)
    assert [(tasks[name]["state"], tasks[name]["try_number"]) for name in ("chunk.audit", "report")] == [
        ("failed", 1)
    ] * 2
    assert not list((shop.root / ".serpmart" / "runs").iterdir())
    assert published(shop) == before


def test_a_blocked_day_fails_the_run_updates_no_asset_and_still_gets_a_report(airflow, shop, night, hook):
    before, earlier_runs = published(shop), len(airflow.runs(DAILY, "manual"))
    shop.workspace.suites.mkdir(exist_ok=True)
    suite = shop.workspace.suites / "fct_serp.yml"
    check = {"name": "busy", "type": "expect_table_row_count_to_be_between", "kwargs": {"min_value": 3}}
    suite.write_text(yaml.safe_dump({"expectations": [check | {"severity": "block", "message": "Too quiet."}]}))
    (shop.root / "reports" / "latest.html").unlink(missing_ok=True)
    try:
        run_id = airflow.call("POST", f"dags/{DAILY}/dagRuns", logical_date="2026-06-12T00:00:00Z")["dag_run_id"]
        assert airflow.ended_runs(DAILY, "manual", earlier_runs + 1)[run_id] == "failed"
    finally:
        suite.unlink()
    assert "2026-06-12: Too quiet." in airflow.log(run_id, "report")
    assert "serpmart: 2026-06-12 is held back\n• Too quiet." in hook.messages[-1]["text"]
    assert not [message for message in hook.messages if "in the afternoon" in message["text"]]  # of the first night
    assert airflow.tasks(DAILY, run_id)["chunk.publish"]["state"] == "skipped"
    assert airflow.call("GET", f"assets/events?source_run_id={run_id}")["asset_events"] == []
    assert published(shop) == before
    assert (shop.root / "reports" / "latest.html").exists()


def test_only_our_dags_are_loaded_and_none_is_paused(airflow):
    assert {dag["dag_id"]: dag["is_paused"] for dag in airflow.call("GET", "dags")["dags"]} == {
        DAILY: False,
        BACKFILL: False,
    }


def test_it_listens_on_one_loopback_port(airflow, night):
    family = {process.pid for process in airflow.family()}
    sockets = [found for found in psutil.net_connections() if found.pid in family]
    assert {tuple(found.laddr) for found in sockets if not found.raddr} == {("127.0.0.1", airflow.port)}
    assert {found.raddr.ip for found in sockets if found.raddr} <= {"127.0.0.1"}


def test_secrets_are_the_owners_alone_and_in_no_log(airflow, night):
    modes = [stat.S_IMODE((airflow.home / name).stat().st_mode) for name in (".", "airflow.cfg", "password.json")]
    assert modes == [0o700, 0o600, 0o600]
    logs = airflow.greeting + "".join(log.read_text() for log in airflow.home.rglob("*.log"))
    assert airflow.password not in logs
    guess = airflow.stranger.post("/auth/token", json={"username": "admin", "password": "admin"})
    assert guess.status_code == 401


def test_a_second_airflow_or_a_busy_port_is_refused(airflow, shop, tmp_path):
    again = cli("airflow", "-w", shop.root, "--port", reserved_port(), timeout=60)
    assert (again.returncode, "already running" in again.stderr) == (2, True)
    beside = cli("airflow", "-w", Shop(tmp_path).root, "--port", airflow.port, timeout=60)
    assert (beside.returncode, "--port" in beside.stderr) == (2, True)


def is_alive(process):
    try:
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def test_ctrl_c_leaves_no_process(airflow):
    family = airflow.family()
    assert airflow.stop(signal.SIGINT) == 0
    assert len(family) >= 3
    assert not list(filter(is_alive, family))
