models:
  - name: int_events
    description: >-
      One row for each event, with its user and its item's parent.
