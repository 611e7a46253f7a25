models:
  - name: int_credited_events
    description: >-
      One row for each event, with the page that it is credited to and how. page_us is that page's time, or the
      event's own where it has none.
    config:
      meta:
        day_column: built_date
        times: {at_us: {}, page_us: {back: [clock_skew], ahead: [attribution]}}
        hashed: [event_key, user_key, parent_item_id, position, currency, named_serp_us, serp_id, page_us, attribution]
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
      - {name: user_key, data_type: bigint}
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
      - {name: named_serp_id, data_type: bigint}
      - {name: named_serp_us, data_type: bigint}
      - {name: serp_id, data_type: bigint}
      - {name: page_us, data_type: bigint}
      - {name: attribution, data_type: string}
