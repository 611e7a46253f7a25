"""All code that uses Airflow: the DAGs' tasks and timetable, the plugin, and the launcher."""

DAG_IDS = {"serpmart_daily", "serpmart_backfill"}
