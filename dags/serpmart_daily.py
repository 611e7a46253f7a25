"""The nightly Airflow DAG of the workspace at SERPMART_WORKSPACE. Its tasks are wired in `wiring.daily`."""

from serpmart.orchestration import tasks, wiring
from serpmart.orchestration.deployment import open_workspace
from serpmart.orchestration.timetable import WorkspaceDays

settings = open_workspace().settings
nights = WorkspaceDays(settings.timezone, settings.schedule.at.isoformat())
dag = wiring.daily("serpmart_daily", tasks.mart_assets(settings), nights)
