models:
  - name: int_placed_pages
    description: >-
      One row for each page served, with its search, its first position and whether it counts. It has no user, so that
      a late login changes none of it.
    config:
      meta:
        day_column: built_date
        times: {search_us: {ahead: [paging]}}
    columns:
      - {name: built_date, data_type: date}
      - {name: local_day, data_type: int}
      - {name: at_us, data_type: bigint}
      - {name: search_day, data_type: int}
      - {name: search_us, data_type: bigint}
      - {name: row_id, data_type: bigint}
      - {name: serp_id, data_type: bigint}
      - {name: first_serp_id, data_type: bigint}
      - {name: surface, data_type: string}
      - {name: start_position, data_type: bigint}
      - {name: slot_shift, data_type: bigint}
      - {name: has_list, data_type: boolean}
      - {name: shown_items, data_type: bigint}
      - {name: viewed_items, data_type: bigint}
      - {name: slots_key, data_type: bigint}
      - {name: is_bot, data_type: boolean}
      - {name: is_superseded, data_type: boolean}
      - {name: is_counted, data_type: boolean}
