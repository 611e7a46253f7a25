models:
  - name: stg_item_parents
    description: >-
      One row for each version of a catalogue item that is a variant of another.
