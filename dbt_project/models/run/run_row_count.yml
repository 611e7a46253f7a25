models:
  - name: run_row_count
    description: >-
      One row for each day and input, with what became of its stored rows, for the audit to reconcile.
    config:
      meta: {day_column: metric_date, key: [metric_date, input]}
    columns:
      - name: metric_date
        data_type: date
        description: The row's own day. An impression without a time takes its page's.
      - name: input
        data_type: string
        description: One of searches, events and impressions.
      - name: rows_stored
        data_type: bigint
        description: Rows that ingest stored.
      - name: rows_unreadable
        data_type: bigint
        description: Those with a cell that couldn't be read, and is unknown.
      - name: rows_duplicate
        data_type: bigint
        description: Those that repeat another.
      - name: rows_conflicting
        data_type: bigint
        description: Repeats whose other fields differ.
      - name: rows_kept
        data_type: bigint
        description: Rows that came out of the models, counted apart from the columns above.
