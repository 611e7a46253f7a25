models:
  - name: int_sole_pages
    description: >-
      One row for each page whose search id is on no other stored row, so that a plain join finds it.
