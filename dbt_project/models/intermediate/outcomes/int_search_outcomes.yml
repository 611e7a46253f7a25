models:
  - name: int_search_outcomes
    description: >-
      One row for each search with a click, action, conversion or refine.
    config:
      meta:
        day_column: built_date
    columns:
      - {name: built_date, data_type: date}
      - {name: first_serp_id, data_type: bigint}
      - {name: user_id, data_type: string}
      - {name: clicks, data_type: bigint}
      - {name: first_click_us, data_type: bigint}
      - {name: clicked_impressions, data_type: bigint}
      - {name: dwell_clicks, data_type: bigint}
      - {name: sat_clicks, data_type: bigint}
      - {name: dwell_seconds, data_type: double}
      - {name: short_clicks, data_type: bigint}
      - {name: actions, data_type: bigint}
      - {name: conversions, data_type: bigint}
      - {name: revenue, data_type: double}
      - {name: orders, data_type: bigint}
