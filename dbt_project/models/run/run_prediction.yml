models:
  - name: run_prediction
    description: One row for each prediction, on its own day.
    config:
      meta: {day_column: metric_date, key: []}
    columns:
      - name: metric_date
        data_type: date
        description: The day.
      - name: model
        data_type: string
        description: What made the prediction.
      - name: predicted
        data_type: double
        description: As logged.
      - name: actual
        data_type: double
        description: As logged.
