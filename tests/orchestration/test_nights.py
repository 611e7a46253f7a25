"""When a night's run comes, how long it waits, and what its note holds."""

import os
import subprocess
import sys
from datetime import date, timedelta

from serpmart import pipeline
from serpmart.orchestration import patience
from serpmart.orchestration.run_note import with_summary
from tests.support import at, search

# In a process of its own, as importing Airflow sets up logging and a home folder.
NEXT_TWO_NIGHTS = """
from types import SimpleNamespace
import pendulum
from airflow.timetables.base import TimeRestriction
from serpmart.orchestration.timetable import WorkspaceDays

timetable, midnight = WorkspaceDays("Asia/Tokyo", "02:00"), pendulum.today("Asia/Tokyo")
run = timetable.run_info_from_dag_run(dag_run=SimpleNamespace(run_id="manual__x", logical_date=midnight))
for _ in range(2):
    run = timetable.next_dagrun_info_v2(last_dagrun_info=run, restriction=TimeRestriction(None, None, False))
    print((run.logical_date - midnight).total_seconds(), (run.run_after - midnight).total_hours())
"""


def test_a_run_dated_today_at_midnight_leaves_tonight_its_run(tmp_path):
    environment = os.environ | {"AIRFLOW_HOME": str(tmp_path)}
    printed = subprocess.check_output([sys.executable, "-c", NEXT_TWO_NIGHTS], env=environment, text=True)
    assert [float(word) for word in printed.split()[-4:]] == [0.000001, 26, 24 * 3600, 50]


def test_the_default_wait_reaches_the_evening_only_where_logs_have_been_coming(shop):
    shop.deliver("searches", [search("s", at("15:00"))])
    pipeline.ingest_logs(shop.workspace)
    assert [patience.hours_to_wait(shop.workspace, date(2026, 12, day)) for day in (2, 20)] == [23, 6]
    shop.configure(schedule={"wait_hours": 0})
    assert patience.hours_to_wait(shop.workspace, date(2026, 12, 2)) == 0


def test_late_is_measured_against_recent_nights(shop):
    def late_at(*hours):
        return [patience.is_unusually_late(shop.workspace, hour) for hour in hours]

    assert late_at(22) == [False]
    for first, hours in ((date(2026, 12, 1), 0), (date(2026, 12, 8), 13)):
        for n in range(7):
            patience.remember_wait(shop.workspace, first + timedelta(days=n), hours)
        assert late_at(hours + 5, hours + 7) == [False, True]


def test_a_note_fits_its_column_keeps_a_persons_text_and_holds_no_markup():
    long = with_summary("Mine.", "\n".join(["Refused    `![x](a.png)" + "y" * 2000] * 50))
    assert len(long) <= 1000
    assert long.startswith("`Refused '![x](a.png)yyy") and long.endswith("Mine.")
    assert with_summary(long, "Published  2026-12-01").startswith("`Published 2026-12-01`\n\nThe whole")
    assert with_summary(long, "") == "Mine."
    assert with_summary("m" * 1000, "Failed") == "m" * 1000
