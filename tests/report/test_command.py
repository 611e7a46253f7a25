"""Which files are written, and what a mistake is told."""

import shutil
from datetime import UTC, date, datetime, timedelta

import pytest

from serpmart.base.errors import UsageError
from serpmart.report import write_period_reports, write_report
from tests.report.pages import Page
from tests.support import Shop, cli


@pytest.fixture
def copy(bare, tmp_path):
    return Shop(shutil.copytree(bare.root, tmp_path / "copy"))


def test_the_command_writes_the_day_and_latest_and_an_earlier_day_leaves_latest(copy):
    result = cli("report", "-w", copy.root, "--language", "ja")
    reports = copy.root / "reports"
    assert (result.returncode, result.stdout, result.stderr) == (0, f"{reports / '2026-12-04.html'}\n", "")
    assert Page(reports / "latest.html").root.get("lang") == "ja"
    write_report(copy.workspace, date(2026, 12, 1))
    assert sorted(file.name for file in reports.iterdir()) == ["2026-12-01.html", "2026-12-04.html", "latest.html"]
    assert (reports / "latest.html").read_bytes() == (reports / "2026-12-04.html").read_bytes()


def test_output_writes_that_file_alone_in_the_language_of_the_settings(copy, tmp_path):
    copy.configure(report={"language": "ja"})
    first, second = (write_report(copy.workspace, output=tmp_path / "new" / name) for name in ("a.html", "b.html"))
    assert Page(first).headline == "データが更新されていません"
    assert first.read_bytes() == second.read_bytes()
    assert not (copy.root / "reports").exists()


def test_a_period_or_a_choice_has_a_file_of_its_own_and_leaves_latest(copy):
    options = ["--date", "2026-12-02..2026-12-04", "--against", "2026-12-01", "--segment", "ranker=(none)"]
    result = cli("report", "-w", copy.root, *options)
    assert (result.returncode, result.stderr) == (0, "")
    write_report(copy.workspace, "2026-W49")
    write_report(copy.workspace, surface="search")
    assert sorted(file.name for file in (copy.root / "reports").iterdir()) == [
        "2026-12-02..2026-12-04_vs_2026-12-01_ranker_-none-.html",
        "2026-12-04_search.html",
        "2026-W49.html",
    ]


def test_a_run_writes_the_last_whole_week_and_month_if_the_settings_ask(shop):
    """Monday 30 November ends a month, and follows a week."""
    shop.deliver("searches", [{"search_id": day, "searched_at": f"2026-11-{day}T09:00:00"} for day in (29, 30)])
    shop.configure(report={"periods": ["week", "month"]})
    result = cli("run", "-w", shop.root)
    reports = sorted((shop.root / "reports").iterdir())
    assert [file.name for file in reports] == ["2026-11.html", "2026-W48.html"]
    assert [Page(file).tiles["Searches"][0] for file in reports] == ["2", "1"]
    assert all(str(file) in result.stdout for file in reports)
    shop.configure(report={"periods": []})
    assert write_period_reports(shop.workspace) == []


def test_today_is_reported_only_when_asked_for(shop):
    # A zone in which it is about noon, so that midnight can't pass meanwhile.
    shop.configure(timezone=f"Etc/GMT{datetime.now(UTC).hour - 12:+}")
    today = datetime.now(shop.workspace.settings.zone).date()
    yesterday = today - timedelta(days=1)
    shop.deliver("searches", [{"search_id": str(day), "searched_at": f"{day}T00:00:00"} for day in (yesterday, today)])
    shop.run()
    assert write_report(shop.workspace).stem == str(yesterday)
    assert "The day is not over yet." in Page(write_report(shop.workspace, today)).text("verdict")


def test_mistakes_are_named_and_write_nothing(copy, shop):
    with pytest.raises(UsageError, match="Nothing is published"):
        write_report(shop.workspace)
    with pytest.raises(UsageError, match=r"2026-11-01 has not been built\. These days have: 2026-12-01 to"):
        write_report(copy.workspace, date(2026, 11, 1))
    with pytest.raises(UsageError, match=r"ends in \.html"):
        write_report(copy.workspace, output=copy.root / "warehouse.duckdb")
    for choices, message in [
        ({"day": "2026-W40"}, "2026-W40 has not been built"),
        ({"against": "2026-10"}, "2026-10 has not been built"),
        ({"day": "2026-12", "against": "2026-12"}, "compared with itself"),
        ({"surface": "serch"}, "Did you mean 'search'"),
        ({"segment": ("colour", "red")}, "no segment 'colour'. These are kept: .*ranker"),
        ({"segment": ("ranker", "none")}, r"Did you mean '\(none\)'"),
    ]:
        with pytest.raises(UsageError, match=message):
            write_report(copy.workspace, **choices)
    copy.configure(report={"surface": "serch"})
    with pytest.raises(UsageError, match="Did you mean 'search'"):
        write_report(copy.workspace)
    result = cli("report", "-w", copy.root, "--language", "fr")
    assert result.returncode == 2
    assert "Traceback" not in result.stderr
    assert not (copy.root / "reports").exists()
