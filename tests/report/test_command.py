"""Which files are written, and what a mistake is told."""

import shutil
from datetime import UTC, date, datetime, timedelta

import pytest

from serpmart.base.errors import UsageError
from serpmart.report import write_report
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
    copy.configure(report={"surface": "serch"})
    with pytest.raises(UsageError, match="Did you mean 'search'"):
        write_report(copy.workspace)
    result = cli("report", "-w", copy.root, "--language", "fr")
    assert result.returncode == 2
    assert "Traceback" not in result.stderr
    assert not (copy.root / "reports").exists()
