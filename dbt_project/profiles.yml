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
