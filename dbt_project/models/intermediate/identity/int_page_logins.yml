models:
  - name: int_page_logins
    description: >-
      One row for each page that takes its user from a login.
    config:
      meta:
        day_column: built_date
        times: {at_us: {}}
    columns:
      - {name: built_date, data_type: date}
      - {name: at_us, data_type: bigint}
      - {name: serp_id, data_type: bigint}
      - {name: user_id, data_type: string}
