models:
  - name: int_repeated_events
    description: >-
      One row for each stored event that repeats an earlier one.

unit_tests:
  - name: the_lines_of_an_order_are_no_repeats
    model: int_repeated_events
    given:
      - input: ref('stg_events')
        format: csv
        rows: |
          row_id,event_key,event_id,type,item_id,revenue,at_us
          5,50,order,purchase,A,120,0
          6,60,order,purchase,A,80,0
          7,70,,click,A,,0
          8,70,,click,A,,0
      - input: ref('int_resent_order_lines')
        rows: []
    expect:
      format: csv
      rows: |
        row_id
        8
