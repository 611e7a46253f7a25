models:
  - name: stg_impressions
    description: >-
      Stored impressions with their instant and day, where they have one.
