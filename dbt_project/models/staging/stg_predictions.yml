models:
  - name: stg_predictions
    description: >-
      One row for each stored prediction, with its instant.
