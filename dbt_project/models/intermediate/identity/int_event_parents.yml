models:
  - name: int_event_parents
    description: >-
      One row for each event on a variant, with the item's parent at that time.
    config:
      meta:
        day_column: built_date
        times: {at_us: {}}
    columns:
      - {name: built_date, data_type: date}
      - {name: at_us, data_type: bigint}
      - {name: event_key, data_type: bigint}
      - {name: parent_item_id, data_type: string}
