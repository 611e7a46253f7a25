models:
  - name: stg_impressions
    description: >-
      One row for each stored impression, repeats included, with its instant and day where it has them.
