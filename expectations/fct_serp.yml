# What serpmart derives blocks the day when it is impossible. What was only copied from the log warns.
table: fct_serp
expectations:
  - name: page_has_a_search
    type: expect_column_values_to_not_be_null
    kwargs: {column: first_serp_id}
    severity: block
    message: >-
      {observed} pages belong to no search.
    message_ja: >-
      どの検索にも属さないページが{observed}件あります。

  - name: page_has_a_time
    type: expect_column_values_to_not_be_null
    kwargs: {column: searched_at}
    severity: block
    message: >-
      {observed} pages have no time.
    message_ja: >-
      時刻のないページが{observed}件あります。

  - name: page_has_a_surface
    type: expect_column_values_to_not_be_null
    kwargs: {column: surface}
    severity: block
    message: >-
      {observed} pages have no surface.
    message_ja: >-
      surface のないページが{observed}件あります。

  - name: page_is_flagged
    type: expect_column_values_to_not_be_null
    kwargs: {column: is_counted}
    severity: block
    message: >-
      {observed} pages are neither counted nor left out.
    message_ja: >-
      集計の対象かどうかが決まっていないページが{observed}件あります。

  - name: pages_start_at_one
    type: expect_column_values_to_be_between
    kwargs: {column: page, min_value: 1}
    severity: block
    message: >-
      {observed} pages are numbered below 1.
    message_ja: >-
      ページ番号が1未満のページが{observed}件あります。

  - name: hits_are_not_negative
    type: expect_column_values_to_be_between
    kwargs: {column: total_hits, min_value: 0}
    severity: warn
    message: >-
      {observed} pages logged a negative total_hits.
    message_ja: >-
      ヒット件数（total_hits）がマイナスのページが{observed}件あります。

  - name: latency_is_plausible
    type: expect_column_values_to_be_between
    kwargs: {column: latency_ms, min_value: 0, max_value: 600000}
    severity: warn
    message: >-
      {observed} pages logged a latency that is negative or over ten minutes.
    message_ja: >-
      応答時間がマイナス、または10分を超えるページが{observed}件あります。
