models:
  - name: int_twin_pages
    description: >-
      One row for each page that has another's search id, query and time, but its own user, filters or sort. Its
      number, from 1, gives it a serp_id of its own.
