# The headline rates. Every other mart's are checked in marts_by_day.
table: mart_search_daily
expectations:
  - name: ctr_is_a_share
    type: expect_column_values_to_be_between
    kwargs: {column: ctr, min_value: 0, max_value: 1}
    severity: block
    message: >-
      ctr is outside 0 to 1 on {observed} surfaces.
    message_ja: >-
      ctr が0〜1の範囲を外れている surface が{observed}件あります。

  - name: zero_hit_rate_is_a_share
    type: expect_column_values_to_be_between
    kwargs: {column: zero_hit_rate, min_value: 0, max_value: 1}
    severity: block
    message: >-
      zero_hit_rate is outside 0 to 1 on {observed} surfaces.
    message_ja: >-
      zero_hit_rate が0〜1の範囲を外れている surface が{observed}件あります。

  - name: abandon_rate_is_a_share
    type: expect_column_values_to_be_between
    kwargs: {column: abandon_rate, min_value: 0, max_value: 1}
    severity: block
    message: >-
      abandon_rate is outside 0 to 1 on {observed} surfaces.
    message_ja: >-
      abandon_rate が0〜1の範囲を外れている surface が{observed}件あります。

  - name: cvr_is_a_share
    type: expect_column_values_to_be_between
    kwargs: {column: cvr, min_value: 0, max_value: 1}
    severity: block
    message: >-
      cvr is outside 0 to 1 on {observed} surfaces.
    message_ja: >-
      cvr が0〜1の範囲を外れている surface が{observed}件あります。
