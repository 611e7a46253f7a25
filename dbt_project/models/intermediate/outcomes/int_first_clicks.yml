models:
  - name: int_first_clicks
    description: >-
      One row for each search with a click. Sessions need no other outcome, so they are not built again for one.
    config:
      meta:
        day_column: built_date
    columns:
      - {name: built_date, data_type: date}
      - {name: first_serp_id, data_type: bigint}
      - {name: first_click_us, data_type: bigint}
