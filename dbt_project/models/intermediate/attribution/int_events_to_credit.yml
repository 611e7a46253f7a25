models:
  - name: int_events_to_credit
    description: >-
      One row for each event of the built days, and for each earlier click or action that one of them may follow.
