# Conversions.
table: fct_conversion
expectations:
  - name: attribution_is_known
    type: expect_column_values_to_be_in_set
    kwargs: {column: attribution, value_set: [search_id, last_touch, none]}
    severity: block
    message: >-
      {observed} conversions are credited in an unknown way.
    message_ja: >-
      紐付けの方法が不明なコンバージョンが{observed}件あります。

  - name: revenue_is_not_negative
    type: expect_column_values_to_be_between
    kwargs: {column: revenue, min_value: 0}
    severity: warn
    message: >-
      {observed} conversions have negative revenue. Log money given back as a refund event.
    message_ja: >-
      売上がマイナスのコンバージョンが{observed}件あります。返金は refund イベントとして記録してください。
