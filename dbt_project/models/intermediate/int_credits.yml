models:
  - name: int_credits
    description: >-
      One row for each event, with the page that it is credited to.
