models:
  - name: int_exits
    description: >-
      One row for each click that an exit event ends.

unit_tests:
  - name: the_first_exit_gives_the_latest_click_its_dwell
    model: int_exits
    given:
      - input: ref('int_events')
        format: csv
        rows: |
          event_key,kind,kind_order,user_id,item_id,at_us,dwell_ms
          1,click,1,u,A,0,
          2,click,1,u,B,1000000,
          3,exit,4,u,A,5000000,
          4,exit,4,u,A,9000000,
          5,exit,4,u,,9000000,700
    expect:
      format: csv
      rows: |
        event_key,dwell_ms
        1,5000
        2,700
