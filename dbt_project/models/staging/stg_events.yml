models:
  - name: stg_events
    description: >-
      One row for each stored event, repeats included, with its instant, its day, its kind and no placeholder ids.
