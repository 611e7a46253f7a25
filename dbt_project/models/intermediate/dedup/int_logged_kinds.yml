models:
  - name: int_logged_kinds
    description: >-
      One row for each day and each kind of event that it has.
    config:
      meta:
        day_column: built_date
    columns:
      - {name: built_date, data_type: date}
      - {name: local_day, data_type: int}
      - {name: kind, data_type: string}
