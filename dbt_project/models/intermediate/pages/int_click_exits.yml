models:
  - name: int_click_exits
    description: >-
      One row for each exit event that ends a click, on the exit's day, with the dwell that it gives.
    config:
      meta:
        day_column: built_date
        times: {click_us: {ahead: [attribution]}, page_us: {back: [clock_skew], ahead: [attribution]}}
    columns:
      - {name: built_date, data_type: date}
      - {name: event_key, data_type: bigint}
      - {name: click_us, data_type: bigint}
      - {name: page_us, data_type: bigint}
      - {name: exit_us, data_type: bigint}
      - {name: exit_id, data_type: string}
      - {name: exit_key, data_type: bigint}
      - {name: dwell_ms, data_type: double}

unit_tests:
  - name: an_exit_ends_the_latest_click_on_its_item
    model: int_click_exits
    given:
      - input: ref('int_credited_events')
        format: csv
        rows: |
          event_key,kind,kind_order,user_id,item_id,at_us,local_day,dwell_ms
          1,click,1,u,A,0,0,
          2,click,1,u,B,1000000,0,
          3,exit,4,u,A,5000000,0,
          5,exit,4,u,,9000000,0,700
    expect:
      format: csv
      rows: |
        event_key,dwell_ms
        1,5000
        2,700
