models:
  - name: int_matched_impressions
    description: >-
      One row for each logged impression, with its page and its slot there. Both are NULL where it matches none.
