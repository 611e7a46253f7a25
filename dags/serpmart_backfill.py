"""The Airflow DAG that rebuilds days of the workspace at SERPMART_WORKSPACE. See `wiring.backfill` for its tasks."""

from serpmart.orchestration import tasks, wiring
from serpmart.orchestration.deployment import open_workspace

settings = open_workspace().settings
dag = wiring.backfill("serpmart_backfill", tasks.mart_assets(settings), settings.timezone)
