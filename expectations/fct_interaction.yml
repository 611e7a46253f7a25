# Clicks and actions.
table: fct_interaction
expectations:
  - name: kind_is_known
    type: expect_column_values_to_be_in_set
    kwargs: {column: kind, value_set: [click, action]}
    severity: block
    message: >-
      {observed} rows are neither a click nor an action.
    message_ja: >-
      クリックでもアクションでもない行が{observed}行あります。

  - name: credited_on_its_search_day
    type: expect_column_pair_values_to_be_equal
    kwargs: {column_A: metric_date, column_B: search_date, ignore_row_if: either_value_is_missing}
    severity: block
    message: >-
      {observed} events are filed under another day than their search.
    message_ja: >-
      検索とは別の日に計上されたイベントが{observed}件あります。

  - name: positions_start_at_one
    type: expect_column_values_to_be_between
    kwargs: {column: position, min_value: 1}
    severity: warn
    message: >-
      {observed} events logged a position below 1. Check the position base under `inputs` in serpmart.yml.
    message_ja: >-
      表示順位が1未満のイベントが{observed}件あります。serpmart.yml の inputs で、順位が0と1のどちらから始まるかの設定を確認してください。

  - name: dwell_is_plausible
    type: expect_column_values_to_be_between
    kwargs: {column: dwell_seconds, min_value: 0, max_value: 86400}
    severity: warn
    message: >-
      {observed} clicks have a dwell that is negative or over a day.
    message_ja: >-
      滞在時間がマイナス、または1日を超えるクリックが{observed}件あります。
