"""### Rebuild a range of days

Trigger it with a first and a last day, both inclusive and both on the workspace's calendar. Those days are rebuilt
whether or not their logs changed, in chunks that start dbt and the audit once each: the fast way through a year.

A day that hasn't ended is left out. A range without logs fails the run. So does a blocked day or a refused file, after
the other days are published. The run's note says why.
"""

from airflow.sdk import DAG, Param

from serpmart.orchestration import tasks
from serpmart.orchestration.deployment import open_workspace

settings = open_workspace().settings
day_help = f"A day in {settings.timezone}, inclusive."

with DAG(
    "serpmart_backfill",
    description="Rebuild a range of days, in chunks",
    doc_md=__doc__,
    schedule=None,
    params={
        "first_day": Param(type="string", format="date", title="First day", description=day_help),
        "last_day": Param(type="string", format="date", title="Last day", description=day_help),
    },
    default_args=tasks.DEFAULT_ARGS,
    tags={"serpmart"},
):
    wanted = tasks.read_form()
    ingested = wanted >> tasks.ingest()
    chunks = ingested >> tasks.plan(wanted)
    built = tasks.build_and_publish.override(outlets=tasks.mart_assets(settings)).expand(chunk=chunks)
    built >> tasks.report(ingested, wanted, chunks, publisher="build_and_publish")
