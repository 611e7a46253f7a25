models:
  - name: int_reused_ids
    description: >-
      One row for each search id that is on several stored rows: a repeat, or pages that share it. The other ids
      need only a plain join.
