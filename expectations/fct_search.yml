# Searches. Their totals are reconciled with the other facts in facts_by_day.
table: fct_search
expectations:
  - name: clicks_cover_clicked_impressions
    type: expect_column_pair_values_a_to_be_greater_than_b
    kwargs: {column_A: clicks, column_B: clicked_impressions, or_equal: true, ignore_row_if: either_value_is_missing}
    severity: block
    message: >-
      {observed} searches have more clicked items than clicks.
    message_ja: >-
      クリックされたアイテムの数がクリック数より多い検索が{observed}件あります。
