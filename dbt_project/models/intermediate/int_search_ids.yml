models:
  - name: int_search_ids
    description: >-
      One row for each search id. Most name one page, which a plain join then finds.
