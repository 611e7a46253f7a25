"""Everything that knows of Airflow: what the DAGs are wired from, the plugin, and the launcher."""

DAG_IDS = {"serpmart_daily", "serpmart_backfill"}
