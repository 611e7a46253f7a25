models:
  - name: int_earlier_touches
    description: >-
      One row for each day, and each click or action before it that one of the day's events may follow. They are few,
      so a change to an earlier day seldom changes them.
    config:
      meta:
        day_column: built_date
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
      - {name: search_id, data_type: string}
      - {name: item_id, data_type: string}
      - {name: parent_item_id, data_type: string}
      - {name: position, data_type: int}
      - {name: dwell_ms, data_type: double}
      - {name: order_id, data_type: string}
      - {name: order_key, data_type: string}
      - {name: line_id, data_type: string}
      - {name: quantity, data_type: double}
      - {name: revenue, data_type: double}
      - {name: currency, data_type: string}
