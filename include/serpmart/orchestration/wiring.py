"""The two DAGs. `options` go to Airflow's `DAG`."""

from collections.abc import Sequence
from typing import Any

from airflow.sdk import DAG, Asset, CronDataIntervalTimetable, Param, task_group

from . import tasks
from .calls import COMMAND_MACRO, Command

_DAILY_HELP = """### Search quality, one day a run

Ingests the inbox, builds the facts with dbt, audits them, computes the marts and publishes them.

| Run | Builds |
|---|---|
| Nightly | yesterday on the workspace's clock, once its logs are in, and the earlier days that new logs touch |
| Backfill, if offered | its own day only. To redo days that have run before, set *Reprocess Behavior* to *All Runs* |
| Triggered | as the nightly run, without waiting; or, given an earlier logical date, that day only |

A blocked day, a refused file or missing logs fail the run, after the other days are published: the log of `report`
says why. To run again, clear the run. For more than a few days, the backfill DAG is much faster.
"""
_BACKFILL_HELP = """### Rebuild a range of days

Trigger it with a first and a last day, both inclusive and both on the workspace's calendar. Those days are rebuilt
whether or not their logs changed, in chunks that start dbt and the audit once each: the fast way through a year.

A day that hasn't ended is left out. A range without logs fails the run. So does a blocked day or a refused file, after
the other days are published. The log of `report` says why.
"""
_SHARED: dict[str, Any] = {"default_args": tasks.DEFAULT_ARGS, "catchup": False, "tags": {"serpmart"}}


def daily(dag_id: str, marts: Sequence[Asset], schedule: Any, **options: Any) -> DAG:
    @task_group
    def chunk(chunk_id: str) -> None:
        (
            tasks.build_facts(chunk_id)
            >> tasks.audit(chunk_id)
            >> tasks.compute_metrics(chunk_id)
            >> tasks.publish.override(outlets=marts)(chunk_id)
        )

    about = {"description": "Logs in, checked facts and daily marts out", "doc_md": _DAILY_HELP}
    with DAG(dag_id, schedule=schedule, **_SHARED | about | options) as dag:
        ingested = tasks.ingest()
        wanted = ingested >> tasks.wait_for_logs()
        chunks = tasks.plan(wanted)
        chunk.expand(chunk_id=chunks) >> tasks.report(ingested, wanted, chunks, publisher="chunk.publish")
    return dag


def backfill(dag_id: str, marts: Sequence[Asset], timezone: str, **options: Any) -> DAG:
    form = {
        name: Param(type="string", format="date", title=title, description=f"A day in {timezone}, inclusive.")
        for name, title in (("first_day", "First day"), ("last_day", "Last day"))
    }
    about = {"description": "Rebuild a range of days, in chunks", "doc_md": _BACKFILL_HELP, "params": form}
    with DAG(dag_id, schedule=None, **_SHARED | about | options) as dag:
        wanted = tasks.read_form()
        ingested = wanted >> tasks.ingest()
        chunks = ingested >> tasks.plan(wanted)
        built = tasks.build_and_publish.override(outlets=marts).expand(chunk=chunks)
        built >> tasks.report(ingested, wanted, chunks, publisher="build_and_publish")
    return dag


def through_command(name: str, command: Command, marts: Sequence[str]) -> tuple[DAG, DAG]:
    """Both DAGs of a workspace, for an Airflow that has neither serpmart nor its plugin."""
    at, timezone = command.schedule.split()
    nights = CronDataIntervalTimetable(f"{int(at[3:])} {int(at[:2])} * * *", timezone)
    assets = [Asset(f"{name}.{mart}", f"serpmart://{name}/{mart}") for mart in marts]
    macros = {COMMAND_MACRO: command}
    # With a cron timetable, Airflow's own backfill builds other days than those picked in another zone.
    run_types = ["scheduled", "manual", "operator_triggered"]
    return (
        daily(f"serpmart_{name}_daily", assets, nights, user_defined_macros=macros, allowed_run_types=run_types),
        backfill(f"serpmart_{name}_backfill", assets, timezone, user_defined_macros=macros),
    )
