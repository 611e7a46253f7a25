models:
  - name: int_session_searches
    description: >-
      One row for each search of a session that has more than one page. Most sessions have only one, and need no order.
    config:
      meta:
        day_column: built_date
        times: {session_us: {ahead: [day]}}
    columns:
      - {name: built_date, data_type: date}
      - {name: search_day, data_type: int}
      - {name: serp_id, data_type: bigint}
      - {name: at_us, data_type: bigint}
      - {name: search_id, data_type: string}
      - {name: page, data_type: int}
      - {name: query, data_type: string}
      - {name: twin_number, data_type: bigint}
      - {name: request_key, data_type: bigint}
      - {name: view_key, data_type: bigint}
      - {name: session_key, data_type: bigint}
      - {name: session_us, data_type: bigint}
      - {name: first_click_us, data_type: bigint}
