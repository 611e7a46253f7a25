models:
  - name: fct_refund
    description: >-
      One row for each refund, on its own day.
    config:
      meta: {day_column: metric_date, key: [event_key]}
    columns:
      - name: metric_date
        data_type: date
        description: The day.
      - name: event_key
        data_type: bigint
        description: Tells the event from every other, with or without an id.
      - name: event_id
        data_type: string
        description: As logged.
      - name: occurred_at
        data_type: timestamp
        description: When it happened.
      - name: user_id
        data_type: string
        description: The logged user, else the nearest login of the client, else the client, else the session.
      - name: order_id
        data_type: string
        description: As logged.
      - name: line_id
        data_type: string
        description: As logged.
      - name: item_id
        data_type: string
        description: The item.
      - name: quantity
        data_type: double
        description: As logged.
      - name: revenue
        data_type: double
        description: The amount given back, as a positive number.
      - name: currency
        data_type: string
        description: The workspace's currency where revenue is in it or was converted to it, else as logged.

unit_tests:
  - name: a_refund_is_positive_and_on_its_own_day
    model: fct_refund
    given:
      - input: ref('int_placed_events')
        format: csv
        rows: |
          event_key,kind,metric_day,local_day,revenue
          1,refund,0,1,-500
          2,conversion,0,0,1000
    expect:
      format: csv
      rows: |
        event_key,metric_date,revenue
        1,1970-01-02,500
