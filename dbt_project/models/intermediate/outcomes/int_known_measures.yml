models:
  - name: int_known_measures
    description: >-
      One row for each day and surface, saying what its logs can show, so that the other metrics are NULL and not 0.
    config:
      meta:
        day_column: built_date
    columns:
      - {name: built_date, data_type: date}
      - {name: search_day, data_type: int}
      - {name: surface, data_type: string}
      - {name: knows_clicks, data_type: boolean}
      - {name: knows_actions, data_type: boolean}
      - {name: knows_conversions, data_type: boolean}
      - {name: knows_dwell, data_type: boolean}
      - {name: knows_seconds, data_type: boolean}
      - {name: knows_items, data_type: boolean}
      - {name: lacks_revenue, data_type: boolean}
