models:
  - name: int_named_pages
    description: >-
      One row for each page whose search id an event names.
