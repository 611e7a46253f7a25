models:
  - name: int_pages
    description: >-
      One row for each page served, with its user.
