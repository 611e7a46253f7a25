models:
  - name: int_reused_search_ids
    description: >-
      One row for each search id that several stored searches have.
