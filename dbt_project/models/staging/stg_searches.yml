models:
  - name: stg_searches
    description: >-
      Stored searches with their instant, their day and no placeholder ids, from a day before the window.
      Repeats are still in.
