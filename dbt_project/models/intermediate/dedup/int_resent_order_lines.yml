models:
  - name: int_resent_order_lines
    description: >-
      One row for each order line that was logged before, under any event id, as when a receipt is reloaded.
    config:
      meta:
        day_column: built_date
    columns:
      - {name: built_date, data_type: date}
      - {name: local_day, data_type: int}
      - {name: row_id, data_type: bigint}

unit_tests:
  - name: a_line_counts_once_unless_another_account_has_it
    model: int_resent_order_lines
    given:
      - input: ref('stg_order_lines')
        format: csv
        rows: |
          row_id,order_id,user_id,item_id,revenue,at_us
          1,o,u,A,100,0
          2,o,u,A,100,500000
          3,o,,A,100,60000000
          4,p,u,A,100,0
          5,p,v,A,100,60000000
    expect:
      format: csv
      rows: |
        row_id
        3
