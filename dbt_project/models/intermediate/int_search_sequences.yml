models:
  - name: int_search_sequences
    description: >-
      A search's place in its session on its surface. A search that is all of its session may have no row.
