models:
  - name: fct_impression
    description: >-
      One row for each position of each page served, on the day of its search.
    config:
      meta: {day_column: search_date, key: [serp_id, position], is_partitioned: true}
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
      - name: propensity
        data_type: double
        description: The chance that the ranker would put this item here.
