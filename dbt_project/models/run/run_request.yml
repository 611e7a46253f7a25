models:
  - name: run_request
    description: >-
      One row for each request, bots and failures too, on the day that it was served.
    config:
      meta: {day_column: metric_date, key: []}
    columns:
      - name: metric_date
        data_type: date
        description: The day.
      - name: served_us
        data_type: bigint
        description: Microseconds since the epoch.
      - name: surface
        data_type: string
        description: The search box or recommendation slot.
      - name: latency_ms
        data_type: double
        description: As logged.
      - name: is_failed
        data_type: boolean
        description: The request failed.
