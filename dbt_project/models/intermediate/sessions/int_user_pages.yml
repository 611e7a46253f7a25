models:
  - name: int_user_pages
    description: >-
      One row for each page served, with its user and the start of its session.
