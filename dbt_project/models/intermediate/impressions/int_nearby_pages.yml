models:
  - name: int_nearby_pages
    description: >-
      One row for each day and each page that an impression of that day can be on. It is stored so that the next day's
      pages, which seldom share an id with these, don't make the impressions be matched again.
    config:
      meta:
        day_column: built_date
        hashed: [row_id, serp_id]
    columns:
      - {name: built_date, data_type: date}
      - {name: local_day, data_type: int}
      - {name: at_us, data_type: bigint}
      - {name: row_id, data_type: bigint}
      - {name: serp_id, data_type: bigint}
      - {name: twin_number, data_type: bigint}
      - {name: search_id, data_type: string}
      - {name: surface, data_type: string}
      - {name: query, data_type: string}
      - {name: page, data_type: int}
      - {name: page_size, data_type: int}
      - {name: page_offset, data_type: int}
      - {name: item_count, data_type: int}
