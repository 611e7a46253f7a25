models:
  - name: int_touch_seekers
    description: >-
      One row for each user with an action or conversion that names no search, and one row for no user.
