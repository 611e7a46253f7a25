models:
  - name: int_bots
    description: >-
      One row for each user and day with too many pages.
