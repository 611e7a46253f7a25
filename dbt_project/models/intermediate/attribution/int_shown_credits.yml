models:
  - name: int_shown_credits
    description: >-
      One row for each click or action without a search id whose user was shown its item within the session gap.
