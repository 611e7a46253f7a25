models:
  - name: int_kept_events
    description: >-
      One row for each event in the window, with its own user and its item's parent at that time.
