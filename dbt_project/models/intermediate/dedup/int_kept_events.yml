models:
  - name: int_kept_events
    description: >-
      One row for each event, without repeats, with its position from 1 and its revenue in the workspace's currency.
    config:
      meta:
        day_column: built_date
        times: {at_us: {}}
        hashed: [event_key, position, currency]
    columns:
      - {name: built_date, data_type: date}
      - {name: local_day, data_type: int}
      - {name: at_us, data_type: bigint}
      - {name: event_key, data_type: bigint}
      - {name: event_id, data_type: string}
      - {name: type, data_type: string}
      - {name: kind, data_type: string}
      - {name: kind_order, data_type: int}
      - {name: user_id, data_type: string}
      - {name: client_id, data_type: string}
      - {name: session_id, data_type: string}
      - {name: search_id, data_type: string}
      - {name: item_id, data_type: string}
      - {name: position, data_type: int}
      - {name: dwell_ms, data_type: double}
      - {name: order_id, data_type: string}
      - {name: order_key, data_type: string}
      - {name: line_id, data_type: string}
      - {name: quantity, data_type: double}
      - {name: revenue, data_type: double}
      - {name: currency, data_type: string}
