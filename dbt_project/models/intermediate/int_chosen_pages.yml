models:
  - name: int_chosen_pages
    description: >-
      One row for each event whose search id is reused, with the page that it means.
