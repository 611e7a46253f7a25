"""Everything that knows of Airflow: what the DAGs are wired from, the plugin, and the launcher."""
