"""What `serpmart run` says, and its exit code."""

from datetime import UTC, date, datetime, timedelta
from zoneinfo import ZoneInfo

import pytest
import yaml
from typer.testing import CliRunner

from serpmart.alerts import URL_VARIABLE
from serpmart.base.errors import UsageError
from serpmart.cli import app
from serpmart.storage.ledger import Ledger
from tests.support import at, search
from tests.webhook import webhook

# A zone where it is now about noon, so that no midnight passes during the tests.
ZONE = ZoneInfo(f"Etc/GMT{datetime.now(UTC).hour - 12:+d}")
TODAY = datetime.now(ZONE).date()


def run(shop, *arguments):
    done = CliRunner().invoke(app, ["run", "-w", str(shop.root), *map(str, arguments)], catch_exceptions=False)
    return done.exit_code, [" ".join(line.split()) for line in done.stdout.splitlines()]


def write_suite(shop, column):
    check = {"name": "own", "type": "expect_column_values_to_not_be_in_set", "severity": "block", "message": "No hats."}
    suite = {"expectations": [check | {"kwargs": {"column": column, "value_set": ["hat"]}}]}
    shop.workspace.suites.mkdir(exist_ok=True)
    (shop.workspace.suites / "fct_serp.yml").write_text(yaml.safe_dump(suite))


@pytest.mark.parametrize(
    ("first", "last", "cause"),
    [(date(2026, 12, 2), date(2026, 12, 1), "after the last"), (TODAY, TODAY, "ended"), (date.max, None, "ended")],
)
def test_a_wrong_range_is_refused_before_anything_is_read(shop, first, last, cause):
    shop.configure(timezone=ZONE.key)
    shop.deliver("searches", [search("s", at("10:00"))])
    with pytest.raises(UsageError, match=cause):
        shop.run(first, last)
    assert Ledger(shop.workspace).totals().rows_read == 0


def test_a_range_needs_logs_and_stops_before_today(shop):
    shop.configure(timezone=ZONE.key)
    yesterday = TODAY - timedelta(days=1)
    shop.deliver("searches", [search(str(day), f"{day}T10:00:05") for day in (yesterday, TODAY)])

    for bounds in (["--from", "2020-01-01", "--to", "2020-01-02"], ["--to", "2020-01-02"]):
        code, lines = run(shop, *bounds)
        assert (code, lines[0].startswith("Failed Nothing was built: there are no logs")) == (1, True)

    code, lines = run(shop, "--from", yesterday, "--to", date.max)
    assert (code, shop.rows("select metric_date from mart_search_daily")) == (0, [(yesterday,)])
    assert f"Warning The days from {TODAY} on have not ended, and are not built." in lines


def test_a_run_fails_for_as_long_as_a_day_is_blocked_or_a_file_refused(shop):
    write_suite(shop, "query")
    shop.deliver("searches", [search("hat", at("10:00:05"), query="hat")])
    assert shop.run().blocked == {date(2026, 12, 1): ["No hats."]}

    shop.deliver("searches", [search("later", at("10:00:05", day=9))])
    code, lines = run(shop)
    assert (code, lines[0]) == (1, "Blocked 2026-12-01, as before: No hats.")
    assert "Published 2026-12-09" in lines

    code, lines = run(shop, "--from", "2026-12-09", "--to", "2026-12-09")
    assert (code, "Warning 2026-12-01, outside this run, is still blocked: No hats." in lines) == (0, True)


def test_a_refused_file_fails_every_run_until_it_is_gone(shop):
    broken = shop.deliver("searches", [{"colour": "red"}], "broken.jsonl")
    for _ in range(2):
        code, lines = run(shop)
        assert (code, [line.split()[0] for line in lines if "broken.jsonl" in line]) == (1, ["Refused"])
        assert lines[0].startswith("Refused")
    broken.unlink()
    assert run(shop)[0] == 0


def test_whatever_is_left_out_is_counted(shop):
    rows = [search(f"bot{n}", at("09:00:05", seconds=100 * n), user="b", user_agent="Googlebot/2.1") for n in range(4)]
    rows += [search(f"t{n}", at("10:00:05", seconds=n / 4), user="t", query="shoe"[: n + 1]) for n in range(4)]
    rows += [search(f"f{n}", at("11:00:05"), user=f"f{n}", items=None, is_failed=True) for n in range(2)]
    rows += [search("twice", at("12:00:05"), user="r")] * 2
    rows += [search("slow", at("13:00:05"), user="s", latency_ms="timeout")]
    rows += [search(f"p{n}", at("14:00:05"), user=f"p{n}") for n in range(40)]
    shop.deliver("searches", rows)

    _, lines = run(shop)

    assert lines[-3:-1] == [
        "Left out 4 pages shown to bots; 3 pages shown while typing; 2 pages that failed; 1 row logged again; "
        "1 row in part, for an unreadable cell",
        "Unreadable 1 cell of searches.latency_ms",
    ]


def test_a_run_that_stops_on_an_error_tells_the_webhook(shop, monkeypatch):
    write_suite(shop, "qeury")
    shop.deliver("searches", [search("s", at("10:00:05"))])
    with webhook() as hook, pytest.raises(UsageError, match="qeury"):
        monkeypatch.setenv(URL_VARIABLE, hook.url)
        shop.run()
    assert "serpmart run stopped on an error." in hook.messages[0]["text"]
