models:
  - name: fct_interaction
    description: >-
      One row for each click or action, credited or not.
    config:
      meta:
        day_column: metric_date
        key: [event_key]
        hashed: [
          event_key, user_id, serp_id, first_serp_id, search_date, position, is_shown, attribution, is_counted,
          dwell_seconds, is_short_click, seconds_from_serp,
        ]
    columns:
      - name: metric_date
        data_type: date
        description: The search's day where the event is credited to one, else its own.
      - name: event_key
        data_type: bigint
        description: Tells the event from every other, with or without an id.
      - name: event_id
        data_type: string
        description: As logged.
      - name: occurred_at
        data_type: timestamp
        description: When it happened.
      - name: event_date
        data_type: date
        description: The event's own day.
      - name: type
        data_type: string
        description: The event's name, in lower case.
      - name: kind
        data_type: string
        description: Either click or action.
      - name: user_id
        data_type: string
        description: The event's user, else its SERP's.
      - name: search_id
        data_type: string
        description: As logged.
      - name: serp_id
        data_type: bigint
        description: The page that it is credited to. NULL, as are the search's other columns, where there is none.
      - name: first_serp_id
        data_type: bigint
        description: The search, named by its first page.
      - name: search_date
        data_type: date
        description: The day of the search's first page.
      - name: surface
        data_type: string
        description: The search box or recommendation slot.
      - name: item_id
        data_type: string
        description: The item.
      - name: position
        data_type: int
        description: "From 1, across pages: by the served list, else as logged."
      - name: is_shown
        data_type: boolean
        description: The page's list has it at that position.
      - name: attribution
        data_type: string
        description: "How it was credited: search_id, shown, last_touch or none."
      - name: is_counted
        data_type: boolean
        description: It is credited to a page that counts in user metrics.
      - name: dwell_seconds
        data_type: double
        description: A click's logged dwell, else the time to its exit event.
      - name: is_short_click
        data_type: boolean
        description: The user's next SERP or click came soon after this click. NULL where times have no seconds.
      - name: seconds_from_serp
        data_type: double
        description: Time since the nearest SERP with its search_id, credited or not. Negative where the SERP is later.

unit_tests:
  - name: a_short_click_is_unknown_where_times_have_no_seconds
    model: fct_interaction
    given:
      - input: ref('int_placed_events')
        format: csv
        rows: |
          event_key,kind,metric_day,search_day,surface,is_short_click,dwell_ms
          1,click,0,0,precise,true,1500
          2,click,0,0,coarse,true,
          3,conversion,0,0,precise,,
      - input: ref('int_known_measures')
        format: csv
        rows: |
          search_day,surface,knows_seconds
          0,precise,true
          0,coarse,false
    expect:
      format: csv
      rows: |
        event_key,is_short_click,dwell_seconds
        1,true,1.5
        2,,
