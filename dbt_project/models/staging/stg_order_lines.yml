models:
  - name: stg_order_lines
    description: >-
      One row for each stored conversion that names an order, over the days in which it may be sent again.
