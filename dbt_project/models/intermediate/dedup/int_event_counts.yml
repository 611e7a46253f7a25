models:
  - name: int_event_counts
    description: >-
      One row for each day, with what became of its stored events.
    config:
      meta:
        day_column: built_date
    columns:
      - {name: built_date, data_type: date}
      - {name: input, data_type: string}
      - {name: rows_stored, data_type: bigint}
      - {name: rows_unreadable, data_type: bigint}
      - {name: rows_duplicate, data_type: bigint}
      - {name: rows_conflicting, data_type: bigint}
