models:
  - name: int_logged_slots
    description: >-
      One row for each page and slot that an impression was logged for.
