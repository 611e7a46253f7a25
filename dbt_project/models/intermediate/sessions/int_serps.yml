models:
  - name: int_serps
    description: >-
      One row for each page, with its session, its search, that search's day, and where its positions start.
