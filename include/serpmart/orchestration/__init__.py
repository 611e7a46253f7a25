"""Running in Airflow: the DAGs, their steps, the timetable, the plugin and the launcher.

`serpmart dags` copies this file, `calls`, `tasks`, `tries` and `wiring` into an Airflow that has no serpmart. So those
import each other by relative names, and nothing else of serpmart until it is used.
"""

DAG_IDS = {"serpmart_daily", "serpmart_backfill"}
# Raise this when a step's arguments or result change, so that DAGs that were written earlier are refused.
PROTOCOL = 1
