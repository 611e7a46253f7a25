import os
import subprocess
import sys

# In a process of its own, as importing Airflow sets up logging and a home folder.
WRITE_IN_BETWEEN = """
import sqlite3
import sqlalchemy as sa
import serpmart.orchestration.plugin

scheduler = sqlite3.connect("runs.db", timeout=0)
scheduler.executescript("pragma journal_mode = wal; create table runs (id)")
with sa.create_engine("sqlite:///runs.db").begin() as api, api.begin_nested():
    api.execute(sa.text("select * from runs")).all()
    try:
        scheduler.executescript("insert into runs values ('scheduler')")
    except sqlite3.OperationalError:
        pass
    api.execute(sa.text("insert into runs values ('backfill')"))
print(scheduler.execute("select * from runs").fetchall())
"""


def test_the_scheduler_waits_while_a_backfill_reads_and_then_writes(tmp_path):
    environment = os.environ | {"AIRFLOW_HOME": str(tmp_path)}
    command = [sys.executable, "-c", WRITE_IN_BETWEEN]
    done = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True, check=False)
    assert done.stdout.splitlines()[-1:] == ["[('backfill',)]"], done.stderr
