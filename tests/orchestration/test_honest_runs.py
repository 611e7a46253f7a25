"""What a run's state and note say when something is wrong, under one real scheduler. The tests build on each other."""

from datetime import UTC, date, datetime, time, timedelta
from zoneinfo import ZoneInfo

import pytest
import yaml

from tests.orchestration.server import BACKFILL, DAILY, deliver, eventually, published, serving, summary
from tests.ports import reserved_port
from tests.support import Shop, search
from tests.webhook import webhook

pytestmark = [pytest.mark.slow, pytest.mark.faults]
# A zone where it is now about noon, so that no midnight passes during the tests.
ZONE = ZoneInfo(f"Etc/GMT{datetime.now(UTC).hour - 12:+d}")
TODAY = datetime.now(ZONE).date()
YESTERDAY, DAY_BEFORE = TODAY - timedelta(days=1), TODAY - timedelta(days=2)


def june(number):
    return date(2026, 6, number)


def configure(shop, at="00:01", **more):
    shop.configure(timezone=ZONE.key, schedule={"at": at}, **more)


def parsed(airflow):
    return airflow.call("GET", f"dags/{DAILY}")


def parse_again(airflow):
    began, before = datetime.now(UTC), parsed(airflow)

    def look():
        now = parsed(airflow)
        ended = datetime.fromisoformat(now["last_parsed_time"])
        if now["last_parsed_time"] != before["last_parsed_time"]:
            if ended - timedelta(seconds=now["last_parse_duration"]) > began:
                return now
            # That parse was under way before the edit.
            return parse_again(airflow)
        return None

    airflow.call("PUT", f"parseDagFile/{before['file_token']}")
    return eventually(look)


def write_suite(shop, column="query"):
    check = {"name": "own", "type": "expect_column_values_to_not_be_in_set", "severity": "block", "message": "No hats."}
    shop.workspace.suites.mkdir(exist_ok=True)
    suite = shop.workspace.suites / "fct_serp.yml"
    suite.write_text(yaml.safe_dump({"expectations": [check | {"kwargs": {"column": column, "value_set": ["hat"]}}]}))
    return suite


def backfill_a_day(airflow, day, **more):
    """Through Airflow's own backfill. Gives the run as it ended."""
    midnight = datetime.combine(day, time(), ZONE).isoformat()
    airflow.start_backfill(from_date=midnight, to_date=midnight, **more)
    return airflow.ended(DAILY, f"backfill__{day}T10:00:00+00:00")


def nightly_runs(airflow, day):
    return [run["dag_run_id"] for run in airflow.runs(DAILY, "scheduled") if f"scheduled__{day}" in run["dag_run_id"]]


def told(hook):
    return hook.messages[-1]["text"].replace("\u200b", "")


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    shop = Shop(tmp_path_factory.mktemp("honest"))
    configure(shop, at="23:59")
    deliver(shop, [DAY_BEFORE, YESTERDAY, TODAY])
    return shop


@pytest.fixture(scope="module")
def hook():
    with webhook() as server:
        yield server


@pytest.fixture(scope="module")
def airflow(shop, hook):
    with serving(shop, hook) as server:
        assert server.ended_runs(DAILY, "scheduled", 1) == {f"scheduled__{DAY_BEFORE}": "success"}
        yield server


def test_a_backfill_of_yesterday_leaves_the_night_its_run(airflow, shop):
    assert backfill_a_day(airflow, YESTERDAY)["state"] == "success"
    assert not nightly_runs(airflow, YESTERDAY)
    deliver(shop, [june(1)])

    configure(shop, at="00:01")
    parse_again(airflow)

    (run_id,) = eventually(lambda: nightly_runs(airflow, YESTERDAY))
    assert airflow.ended(DAILY, run_id)["state"] == "success"
    assert june(1) in published(shop)  # only a nightly run restates
    assert datetime.fromisoformat(parse_again(airflow)["next_dagrun_logical_date"]) == datetime.combine(
        TODAY, time(), ZONE
    )


def test_all_runs_with_a_broken_suite_does_not_report_the_earlier_try(airflow, shop, hook):
    suite = write_suite(shop, column="qeury")
    try:
        run = backfill_a_day(airflow, YESTERDAY, reprocess_behavior="completed")
    finally:
        suite.unlink()
    worst, *others = summary(run)
    assert run["state"] == "failed"
    assert worst.startswith(f"Failed chunk.audit for {YESTERDAY}: ") and "qeury" in worst
    assert not [line for line in others if line.startswith(("Published", "No logs"))]
    assert "The task chunk.audit of serpmart_daily failed" in told(hook)


def test_a_manual_run_dated_at_midnight_leaves_the_night_its_run(airflow, shop):
    configure(shop, at="23:59")
    parse_again(airflow)
    for run_id in [*nightly_runs(airflow, YESTERDAY), f"backfill__{YESTERDAY}T10:00:00+00:00"]:
        airflow.client.delete(f"/api/v2/dags/{DAILY}/dagRuns/{run_id}").raise_for_status()
    midnight = datetime.combine(YESTERDAY, time(), ZONE).isoformat()
    manual = airflow.call("POST", f"dags/{DAILY}/dagRuns", logical_date=midnight)["dag_run_id"]

    configure(shop, at="00:01")
    parse_again(airflow)

    (run_id,) = eventually(lambda: nightly_runs(airflow, YESTERDAY))
    assert [airflow.ended(DAILY, one)["state"] for one in (manual, run_id)] == ["success"] * 2


@pytest.fixture(scope="module")
def ranges(airflow):
    """The runs of some ranges, which go on at the same time."""
    forms = [(june(2), june(1)), (TODAY, date(2999, 1, 1)), (june(20), june(21)), (YESTERDAY, TODAY)]
    started = {first: airflow.backfill(first, last) for first, last in forms}
    return {first: airflow.ended(BACKFILL, run_id) for first, run_id in started.items()}


@pytest.mark.parametrize(
    ("first", "worst", "ingest"),
    [
        (june(2), "Failed read_form: The first day, 2026-06-02, is after the last", "upstream_failed"),
        (TODAY, f"Failed read_form: No day from {TODAY} on has ended", "upstream_failed"),
        (june(20), "Failed Nothing was built: there are no logs of 2026-06-20 to 2026-06-21.", "success"),
    ],
    ids=["reversed", "future", "no logs"],
)
def test_a_range_with_nothing_to_build_fails(airflow, ranges, first, worst, ingest):
    run = ranges[first]
    assert (run["state"], summary(run)[0][: len(worst)]) == ("failed", worst)
    assert airflow.tasks(BACKFILL, run["dag_run_id"])["ingest"]["state"] == ingest


def test_a_range_stops_before_today(ranges, shop):
    run = ranges[YESTERDAY]
    assert run["state"] == "success"
    assert f"Warning The days from {TODAY} on have not ended, and are not built." in summary(run)
    assert TODAY not in published(shop)


def test_the_audit_is_red_for_a_blocked_day_and_later_runs_keep_the_reason(airflow, shop):
    configure(shop, resources={"chunk_searches": 3})
    write_suite(shop)
    deliver(shop, [june(10)])
    shop.deliver("searches", [search("hat", f"{june(11)}T12:00:00", query="hat")])

    run = airflow.ended(DAILY, run_id := airflow.trigger(DAILY))

    assert (run["state"], summary(run)[0]) == ("failed", f"Blocked {june(11)}: No hats.")
    assert june(10) in published(shop)
    audits = airflow.call("GET", f"dags/{DAILY}/dagRuns/{run_id}/taskInstances/chunk.audit/listMapped")
    assert {task["rendered_map_index"]: task["state"] for task in audits["task_instances"]} == {
        f"{june(10)} to {june(11)}": "failed",
        str(YESTERDAY): "success",
    }
    assert "No hats." in airflow.log(run_id, "chunk.audit")

    airflow.clear(DAILY, run_id)  # which now has one chunk, where it had two
    run = airflow.ended(DAILY, run_id)
    assert (run["state"], summary(run)[0]) == ("failed", f"Blocked {june(11)}, as before: No hats.")
    assert f"Published {YESTERDAY}" in summary(run)


def test_a_stale_mirror_fails_the_run_and_tells_the_webhook(airflow, shop, hook):
    nobody = {"host": "127.0.0.1", "port": reserved_port(), "login": "bi", "schema": "marts"}
    airflow.call("POST", "connections", connection_id="bi", conn_type="postgres", **nobody)
    configure(shop, publish={"postgres": {"connection": "bi"}})

    run = airflow.ended(BACKFILL, airflow.backfill(june(1), june(1)))

    assert run["state"] == "failed"
    assert summary(run)[0].startswith("Failed ") and "PostgreSQL" in summary(run)[0]
    assert f"Published {june(1)}" in summary(run)
    assert "PostgreSQL" in told(hook)


def test_a_typo_in_the_settings_keeps_the_dags_and_is_named_everywhere(airflow, shop, hook):
    before = parsed(airflow)
    configure(shop, segmnets=["<device>"])

    after = parse_again(airflow)
    run = airflow.ended(DAILY, airflow.trigger(DAILY))

    assert (after["is_stale"], after["timetable_summary"]) == (False, before["timetable_summary"])
    assert airflow.call("GET", "importErrors")["import_errors"] == []
    assert run["state"] == "failed"
    assert summary(run)[0].startswith("Failed ingest: ") and "segmnets" in summary(run)[0]
    assert "The task ingest of serpmart_daily failed" in told(hook)
    assert "segmnets" in airflow.client.get("/serpmart/report").text
