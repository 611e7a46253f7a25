models:
  - name: fct_serp
    description: >-
      One row for each results page served, on the day of its search. Failed, bot and typing pages are kept and
      flagged.
    config:
      meta: {day_column: search_date, key: [serp_id]}
    columns:
      - name: search_date
        data_type: date
        description: The day of the search's first page.
      - name: serp_id
        data_type: bigint
        description: The page served.
      - name: first_serp_id
        data_type: bigint
        description: The search, named by its first page.
      - name: search_id
        data_type: string
        description: As logged.
      - name: searched_at
        data_type: timestamp
        description: When the page was served.
      - name: surface
        data_type: string
        description: The search box or recommendation slot.
      - name: user_id
        data_type: string
        description: The logged user, else the nearest login of the client, else the client, else the session.
      - name: client_id
        data_type: string
        description: As logged, placeholders aside.
      - name: session_id
        data_type: string
        description: As logged, else the user and the time at which the session began.
      - name: query
        data_type: string
        description: The query as it is compared.
      - name: query_raw
        data_type: string
        description: The query as it was typed.
      - name: seed_item_id
        data_type: string
        description: The item that recommendations were made for.
      - name: filters
        data_type: string
        description: The filters in force.
      - name: sort
        data_type: string
        description: The sort order chosen.
      - name: page
        data_type: int
        description: From 1.
      - name: start_position
        data_type: int
        description: How many positions come before this page.
      - name: shown_items
        data_type: int
        description: Items on the page. NULL where its list is unknown.
      - name: list_key
        data_type: bigint
        description: The same for pages that listed the same items in the same order. NULL without item_ids.
      - name: total_hits
        data_type: bigint
        description: As logged.
      - name: is_zero_hit
        data_type: boolean
        description: Nothing was found. NULL with no count, list or impressions.
      - name: latency_ms
        data_type: double
        description: As logged.
      - name: ranker
        data_type: string
        description: What ranked the results.
      - name: segments
        data_type: map
        description: Segment name to value.
      - name: experiments
        data_type: map
        description: Experiment to variant.
      - name: user_agent
        data_type: string
        description: As logged.
      - name: is_failed
        data_type: boolean
        description: The request failed.
      - name: is_bot
        data_type: boolean
        description: A crawler's user agent, or a user with too many SERPs that day.
      - name: is_superseded
        data_type: boolean
        description: The user was still typing.
      - name: is_counted
        data_type: boolean
        description: "Not failed, a bot's or superseded: the page counts in user metrics."

unit_tests:
  - name: a_page_is_on_the_day_of_its_search
    model: fct_serp
    given:
      - input: ref('int_serps')
        format: csv
        rows: |
          serp_id,first_serp_id,search_day,page
          1,1,0,1
          2,1,0,2
          3,3,7,1
    expect:
      format: csv
      rows: |
        serp_id,search_date
        1,1970-01-01
        2,1970-01-01
