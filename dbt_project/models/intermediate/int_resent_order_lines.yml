models:
  - name: int_resent_order_lines
    description: >-
      One row for each order line that was logged before, under any event id, as when a receipt is reloaded.
