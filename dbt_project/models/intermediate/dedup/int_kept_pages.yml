models:
  - name: int_kept_pages
    description: >-
      One row for each page served, without repeats, with its query masked. Its ids are as logged, and
      the keys are their hashes.
    config:
      meta:
        day_column: built_date
        times: {at_us: {}}
        hashed: [row_id, serp_id, list_key]
    columns:
      - {name: built_date, data_type: date}
      - {name: local_day, data_type: int}
      - {name: at_us, data_type: bigint}
      - {name: row_id, data_type: bigint}
      - {name: serp_id, data_type: bigint}
      - {name: twin_number, data_type: bigint}
      - {name: search_id, data_type: string}
      - {name: search_key, data_type: bigint}
      - {name: user_id, data_type: string}
      - {name: client_id, data_type: string}
      - {name: session_id, data_type: string}
      - {name: user_key, data_type: bigint}
      - {name: surface, data_type: string}
      - {name: query, data_type: string}
      - {name: query_raw, data_type: string}
      - {name: masked_key, data_type: bigint}
      - {name: seed_item_id, data_type: string}
      - {name: filters, data_type: string}
      - {name: sort, data_type: string}
      - {name: page, data_type: int}
      - {name: page_size, data_type: int}
      - {name: page_offset, data_type: int}
      - {name: item_count, data_type: int}
      - {name: list_key, data_type: bigint}
      - {name: total_hits, data_type: bigint}
      - {name: latency_ms, data_type: double}
      - {name: ranker, data_type: string}
      - {name: segments, data_type: map}
      - {name: experiments, data_type: map}
      - {name: user_agent, data_type: string}
      - {name: is_failed, data_type: boolean}
      - {name: is_crawler, data_type: boolean}
