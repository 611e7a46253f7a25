models:
  - name: int_clicked_positions
    description: >-
      One row for each clicked position of a page, on the day of its search.
    config:
      meta:
        day_column: built_date
    columns:
      - {name: built_date, data_type: date}
      - {name: serp_id, data_type: bigint}
      - {name: position, data_type: int}
