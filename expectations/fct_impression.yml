# That (serp_id, position) is unique, and that each page is in fct_serp, is checked in facts_by_day.
table: fct_impression
expectations:
  - name: impression_has_a_position
    type: expect_column_values_to_not_be_null
    kwargs: {column: position}
    severity: block
    message: >-
      {observed} impressions have no position.
    message_ja: >-
      表示順位のない表示が{observed}件あります。

  - name: positions_start_at_one
    type: expect_column_values_to_be_between
    kwargs: {column: position, min_value: 1}
    severity: block
    message: >-
      {observed} impressions have a position below 1.
    message_ja: >-
      表示順位が1未満の表示が{observed}件あります。

  - name: propensity_is_a_chance
    type: expect_column_values_to_be_between
    kwargs: {column: propensity, min_value: 0, max_value: 1}
    severity: warn
    message: >-
      {observed} impressions logged a propensity outside 0 to 1.
    message_ja: >-
      傾向スコアが0〜1の範囲を外れている表示が{observed}件あります。
