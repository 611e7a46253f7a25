models:
  - name: int_client_logins
    description: >-
      One row for each login that can be the nearest to a row of its client. A client that many accounts share has one
      row for that day, with no user.
    config:
      meta:
        day_column: built_date
    columns:
      - {name: built_date, data_type: date}
      - {name: local_day, data_type: int}
      - {name: client_id, data_type: string}
      - {name: user_id, data_type: string}
      - {name: at_us, data_type: bigint}
      - {name: tie_order, data_type: int}
