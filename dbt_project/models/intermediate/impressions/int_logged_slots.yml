models:
  - name: int_logged_slots
    description: >-
      One row for each slot of a page that has a logged impression, on the impression's day.
    config:
      meta:
        day_column: built_date
        times: {page_us: {back: [clock_skew], ahead: [attribution]}}
    columns:
      - {name: built_date, data_type: date}
      - {name: page_us, data_type: bigint}
      - {name: serp_id, data_type: bigint}
      - {name: has_list, data_type: boolean}
      - {name: slot, data_type: int}
      - {name: item_id, data_type: string}
      - {name: is_viewed, data_type: boolean}
      - {name: team, data_type: string}
      - {name: item_kind, data_type: string}
      - {name: propensity, data_type: double}
