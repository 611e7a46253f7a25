models:
  - name: int_bot_days
    description: >-
      One row for each user and day with too many pages.
