"""### Search quality, one day a run

Ingests the inbox, builds the facts with dbt, audits them, computes the marts and publishes them.

| Run | Builds |
|---|---|
| Nightly | yesterday on the workspace's clock, once its logs are in, and the earlier days that new logs touch |
| Backfill | its own day only. To redo days that have run before, set *Reprocess Behavior* to *All Runs* |
| Triggered | as the nightly run, without waiting; or, given an earlier logical date, that day only |

A blocked day, a refused file or missing logs fail the run, after the other days are published: the run's note
says why. To run again, clear the whole run. For more than a few days, `serpmart_backfill` is much faster.
"""

from airflow.sdk import DAG, task_group

from serpmart.orchestration import tasks
from serpmart.orchestration.deployment import open_workspace
from serpmart.orchestration.timetable import WorkspaceDays

settings = open_workspace().settings


@task_group
def chunk(chunk_id: str) -> None:
    (
        tasks.build_facts(chunk_id)
        >> tasks.audit(chunk_id)
        >> tasks.compute_metrics(chunk_id)
        >> tasks.publish.override(outlets=tasks.mart_assets(settings))(chunk_id)
    )


with DAG(
    "serpmart_daily",
    description="Logs in, checked facts and daily marts out",
    doc_md=__doc__,
    schedule=WorkspaceDays(settings.timezone, settings.schedule.at.isoformat()),
    catchup=False,
    default_args=tasks.DEFAULT_ARGS,
    tags={"serpmart"},
):
    ingested = tasks.ingest()
    wanted = ingested >> tasks.wait_for_logs()
    chunks = tasks.plan(wanted)
    chunk.expand(chunk_id=chunks) >> tasks.report(ingested, wanted, chunks, publisher="chunk.publish")
