models:
  - name: int_showing_pages
    description: >-
      One row for each click or action without a search id whose user was shown its item within the session gap.
