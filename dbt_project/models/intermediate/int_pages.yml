models:
  - name: int_pages
    description: >-
      One row for each page served in the window, with its user.
