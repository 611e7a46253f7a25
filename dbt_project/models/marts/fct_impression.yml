models:
  - name: fct_impression
    description: >-
      One row for each position of each page served, on the day of its search.
    config:
      meta: {day_column: search_date, key: [serp_id, position]}
    columns:
      - name: search_date
        data_type: date
        description: The day of the search's first page.
      - name: serp_id
        data_type: bigint
        description: The page served.
      - name: surface
        data_type: string
        description: The search box or recommendation slot.
      - name: position
        data_type: int
        description: From 1, across pages.
      - name: item_id
        data_type: string
        description: The item.
      - name: is_clicked
        data_type: boolean
        description: A click was credited to it. NULL where the day's clicked items are almost never in their lists.
      - name: is_counted
        data_type: boolean
        description: Its page counts in user metrics.
      - name: is_viewed
        data_type: boolean
        description: It came into view. NULL where that isn't logged.
      - name: team
        data_type: string
        description: The interleaving team that picked it.
      - name: item_kind
        data_type: string
        description: As logged, in lower case, such as sponsored or pinned. NULL counts as organic.
      - name: propensity
        data_type: double
        description: The chance that the ranker would put this item here.

unit_tests:
  - name: positions_count_across_pages
    model: fct_impression
    given:
      - input: ref('int_placed_pages')
        format: csv
        rows: |
          row_id,serp_id,search_day,surface,slot_shift,shown_items,has_list
          1,10,0,search,20,2,true
      - input: ref('stg_result_lists')
        rows: [{row_id: 1, item_ids: "['A', 'B']"}]
      - input: ref('int_known_measures')
        format: csv
        rows: |
          search_day,surface,knows_items
          0,search,true
      - input: ref('int_clicked_positions')
        format: csv
        rows: |
          serp_id,position
          10,22
      - input: ref('int_logged_slots')
        rows: []
    expect:
      format: csv
      rows: |
        serp_id,position,item_id,is_clicked
        10,21,A,false
        10,22,B,true
