models:
  - name: stg_searches
    description: >-
      One row for each stored search, repeats included, with its instant, its day and no placeholder ids.
