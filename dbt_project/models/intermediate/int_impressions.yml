models:
  - name: int_impressions
    description: >-
      One row for each stored impression, with its page and its slot there. Either is NULL where none fits.
