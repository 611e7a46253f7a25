models:
  - name: int_event_slots
    description: >-
      One row for each credited event on an item, with the slots of the item and of its parent on its page. Either is
      NULL where it is not there.
