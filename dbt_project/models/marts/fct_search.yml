models:
  - name: fct_search
    description: >-
      One row for each counted search, with what happened on all of its pages. An event kind's columns are NULL
      before the first day that has it.
    config:
      meta: {day_column: search_date, key: [first_serp_id]}
    columns:
      - name: search_date
        data_type: date
        description: The day of the search's first page.
      - name: first_serp_id
        data_type: bigint
        description: The search, named by its first page.
      - name: search_id
        data_type: string
        description: As logged.
      - name: searched_at
        data_type: timestamp
        description: When the first page was served.
      - name: surface
        data_type: string
        description: The search box or recommendation slot.
      - name: user_id
        data_type: string
        description: The logged user, else the nearest login of the client, else the client, else the session.
      - name: acting_user_id
        data_type: string
        description: The search's user, else the user of its events.
      - name: session_id
        data_type: string
        description: As logged, else the user and the time at which the session began.
      - name: query
        data_type: string
        description: The query as it is compared.
      - name: seed_item_id
        data_type: string
        description: The item that recommendations were made for.
      - name: filters
        data_type: string
        description: The filters in force.
      - name: sort
        data_type: string
        description: The sort order chosen.
      - name: ranker
        data_type: string
        description: What ranked the results.
      - name: segments
        data_type: map
        description: Segment name to value.
      - name: experiments
        data_type: map
        description: Experiment to variant.
      - name: total_hits
        data_type: bigint
        description: As logged.
      - name: is_zero_hit
        data_type: boolean
        description: Nothing was found. NULL with no count, list or impressions.
      - name: latency_ms
        data_type: double
        description: As logged.
      - name: pagings
        data_type: int
        description: Later pages served.
      - name: impressions
        data_type: int
        description: Items shown. NULL where no page's list is known.
      - name: viewed_impressions
        data_type: int
        description: Items logged as viewed. NULL where that isn't logged.
      - name: clicks
        data_type: int
        description: Clicks, repeats included.
      - name: clicked_impressions
        data_type: int
        description: Shown items that were clicked.
      - name: dwell_clicks
        data_type: int
        description: Clicks with a dwell. NULL, as are the other dwell columns, where the day's surface has none.
      - name: sat_clicks
        data_type: int
        description: Clicks with a satisfied dwell.
      - name: dsat_clicks
        data_type: int
        description: Clicks with a shorter dwell.
      - name: dwell_seconds
        data_type: double
        description: The sum of the dwells.
      - name: short_clicks
        data_type: int
        description: Clicks soon followed by the user's next SERP or click.
      - name: actions
        data_type: int
        description: Actions credited.
      - name: conversions
        data_type: int
        description: Conversions credited, one for each order line.
      - name: orders
        data_type: int
        description: Orders whose first credited line of the day and surface is this search's.
      - name: revenue
        data_type: double
        description: Revenue credited.
      - name: is_abandoned
        data_type: boolean
        description: No click, action, conversion, refine, refinement or later page.
      - name: is_refinement
        data_type: boolean
        description: It only changes the filters or the sort of the session's search before it.
      - name: is_journey_clicked
        data_type: boolean
        description: It is no refinement, and it or one of its refinements has a click.
      - name: is_session_start
        data_type: boolean
        description: The session's first search on this surface.
      - name: is_session_clicked
        data_type: boolean
        description: It starts a session that has a click on this surface.
      - name: next_query
        data_type: string
        description: The session's next search on this surface, where its query is another.
      - name: is_next_clicked
        data_type: boolean
        description: That next search has a click.

unit_tests:
  - name: a_search_sums_its_pages_and_is_abandoned_only_without_any_act
    model: fct_search
    given:
      - input: ref('int_placed_pages')
        format: csv
        rows: |
          serp_id,first_serp_id,shown_items,is_counted
          2,1,10,true
      - input: ref('int_serps')
        format: csv
        rows: |
          serp_id,first_serp_id,search_day,surface,shown_items,is_counted
          1,1,0,search,20,true
          2,1,0,search,10,true
          3,3,0,search,20,true
          4,4,0,search,20,true
          5,5,0,search,20,false
      - input: ref('int_known_measures')
        format: csv
        rows: |
          search_day,surface,knows_clicks,knows_conversions
          0,search,true,false
      - input: ref('int_search_outcomes')
        format: csv
        rows: |
          first_serp_id,clicks
          3,2
      - input: ref('int_search_sequences')
        rows: []
    expect:
      format: csv
      rows: |
        first_serp_id,pagings,impressions,clicks,conversions,is_abandoned
        1,1,30,0,,false
        3,0,20,2,,false
        4,0,20,0,,true
