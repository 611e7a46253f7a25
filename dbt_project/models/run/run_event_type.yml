models:
  - name: run_event_type
    description: >-
      The kept events of each day by name, those of no known kind too.
    config:
      meta: {day_column: metric_date, key: [metric_date, type], is_partitioned: false}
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
