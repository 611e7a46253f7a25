models:
  - name: int_event_slots
    description: >-
      Where a credited event's item and its parent are on its page. Either is NULL where it isn't there.
