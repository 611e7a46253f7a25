models:
  - name: int_shared_search_ids
    description: >-
      One row for each named search id that several pages have.
