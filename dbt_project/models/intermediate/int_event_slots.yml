models:
  - name: int_event_slots
    description: >-
      One row for each credited event whose item, or its parent, is on its page.
