models:
  - name: int_page_users
    description: >-
      One row for each page that takes its user from a login, or that continues a session.
    config:
      meta:
        day_column: built_date
        times: {search_us: {ahead: [paging]}, session_start_us: {ahead: [day]}}
    columns:
      - {name: built_date, data_type: date}
      - {name: search_us, data_type: bigint}
      - {name: serp_id, data_type: bigint}
      - {name: is_client_replaced, data_type: boolean}
      - {name: login_user_id, data_type: string}
      - {name: session_us, data_type: bigint}
      - {name: session_start_us, data_type: bigint}
