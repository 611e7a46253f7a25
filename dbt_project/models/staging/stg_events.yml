models:
  - name: stg_events
    description: >-
      Stored events with their instant, their day, their kind and no placeholder ids, from a day before the
      window. Repeats are still in.
