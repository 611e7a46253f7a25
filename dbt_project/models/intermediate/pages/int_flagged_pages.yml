models:
  - name: int_flagged_pages
    description: >-
      One row for each page, with whether it counts in user metrics.
