models:
  - name: run_event_type
    description: >-
      One row for each day and event name, with its kept events, also where the name is of no known kind.
    config:
      meta: {day_column: metric_date, key: [metric_date, type]}
    columns:
      - name: metric_date
        data_type: date
        description: The event's own day.
      - name: type
        data_type: string
        description: The event's name, in lower case.
      - name: kind
        data_type: string
        description: Its kind, or NULL.
      - name: events
        data_type: bigint
        description: Events kept.
      - name: unattributed
        data_type: bigint
        description: Those credited to no SERP.
