models:
  - name: fct_conversion
    description: >-
      One row for each conversion, such as an order line, credited or not.
    config:
      meta: {day_column: metric_date, key: [event_key]}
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
      - name: conversion_date
        data_type: date
        description: The conversion's own day.
      - name: type
        data_type: string
        description: The event's name, in lower case.
      - name: user_id
        data_type: string
        description: The event's user, else its SERP's.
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
      - name: order_id
        data_type: string
        description: As logged.
      - name: line_id
        data_type: string
        description: As logged.
      - name: item_id
        data_type: string
        description: The item.
      - name: shown_item_id
        data_type: string
        description: The item that earned it, which differs from item_id where the two share a parent.
      - name: position
        data_type: int
        description: That item's position, from 1, across pages.
      - name: quantity
        data_type: double
        description: As logged.
      - name: revenue
        data_type: double
        description: The line's total.
      - name: currency
        data_type: string
        description: The workspace's currency where revenue is in it or was converted to it, else as logged.
      - name: attribution
        data_type: string
        description: "How it was credited: search_id, last_touch or none."
      - name: is_counted
        data_type: boolean
        description: It is credited to a page that counts in user metrics.

unit_tests:
  - name: a_variant_is_credited_to_the_parent_that_was_shown
    model: fct_conversion
    given:
      - input: ref('int_placed_events')
        format: csv
        rows: |
          event_key,kind,metric_day,local_day,serp_id,item_id,shown_parent_id
          1,conversion,0,1,10,red,shirt
          2,conversion,1,1,,red,
          3,click,0,0,10,red,
    expect:
      format: csv
      rows: |
        event_key,metric_date,conversion_date,shown_item_id
        1,1970-01-01,1970-01-02,shirt
        2,1970-01-02,1970-01-02,
