models:
  - name: int_repeated_impressions
    description: >-
      One row for each impression whose page and slot an earlier one has.
