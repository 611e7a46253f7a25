models:
  - name: stg_result_lists
    description: >-
      One row for each stored search, with its list of items. The lists are large, so they are read apart.
