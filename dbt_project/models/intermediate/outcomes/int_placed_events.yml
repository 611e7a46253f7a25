models:
  - name: int_placed_events
    description: >-
      One row for each event, with its search, position and dwell.
