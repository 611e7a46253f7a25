models:
  - name: int_short_clicks
    description: >-
      One row for each click that the user's next page or click soon follows.
    config:
      meta:
        day_column: built_date
        times: {at_us: {}, page_us: {back: [clock_skew], ahead: [attribution]}}
    columns:
      - {name: built_date, data_type: date}
      - {name: at_us, data_type: bigint}
      - {name: page_us, data_type: bigint}
      - {name: event_key, data_type: bigint}
