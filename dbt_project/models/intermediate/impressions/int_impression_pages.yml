models:
  - name: int_impression_pages
    description: >-
      One row for each page that an impression of the built days can be on.
