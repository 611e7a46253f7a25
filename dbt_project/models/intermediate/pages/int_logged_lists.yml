models:
  - name: int_logged_lists
    description: >-
      One row for each page with logged impressions.
