models:
  - name: int_search_outcomes
    description: >-
      One row for each search with a click, action, conversion or refine.
