serpmart:
  target: duckdb
  outputs:
    duckdb:
      type: duckdb
      path: ":memory:"
      threads: 1
      disable_transactions: true
      plugins:
        - module: serpmart.facts.dbt_plugin
    spark:
      type: spark
      method: session
      host: unused
      schema: session  # Spark's name for where temporary views are
      threads: 4
