models:
  - name: int_search_sequences
    description: >-
      One row for each search in a session, with its place in that session on its surface.
