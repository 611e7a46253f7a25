models:
  - name: int_named_pages
    description: >-
      One row for each event whose search id is known. Its page is NULL where none is within the attribution
      window, and serp_us is then the nearest page's time.
