# Checks on a whole day of marts. The first four follow from each mart's declaration.
table: marts_by_day
expectations:
  - name: keys_are_unique
    type: expect_column_values_to_be_between
    kwargs: {column: repeated_keys, max_value: 0}
    severity: block
    message: >-
      {repeated_keys} rows repeat another's key, in {repeated_keys_in}.
    message_ja: >-
      キーが重複している行が{repeated_keys}行あります（{repeated_keys_in}）。

  - name: keys_are_present
    type: expect_column_values_to_be_between
    kwargs: {column: null_keys, max_value: 0}
    severity: warn
    message: >-
      {null_keys} rows have no key, in {null_keys_in}.
    message_ja: >-
      キーのない行が{null_keys}行あります（{null_keys_in}）。

  - name: values_are_numbers
    type: expect_column_values_to_be_between
    kwargs: {column: non_numbers, max_value: 0}
    severity: block
    message: >-
      {non_numbers} values are NaN or infinite, in {non_numbers_in}.
    message_ja: >-
      NaN または無限大の値が{non_numbers}件あります（{non_numbers_in}）。

  - name: ratios_are_in_range
    type: expect_column_values_to_be_between
    kwargs: {column: odd_ratios, max_value: 0}
    severity: warn
    message: >-
      {odd_ratios} values are out of range, in {odd_ratios_in}.
    message_ja: >-
      取りうる範囲を外れた値が{odd_ratios}件あります（{odd_ratios_in}）。

  - name: marts_match_facts
    type: expect_column_values_to_be_between
    kwargs: {column: mart_count_gap, max_value: 0}
    severity: block
    message: >-
      The marts don't add up to the facts: {mart_count_gap_in}.
    message_ja: >-
      マートの合計がファクトと合いません（{mart_count_gap_in}）。

  - name: shown_items_in_catalogue
    type: expect_column_values_to_be_between
    kwargs: {column: catalogue_matches, min_value: 0}
    severity: info
    message: >-
      The catalogue has {catalogue_matches} of the {shown_items} items shown.
    message_ja: >-
      表示されたアイテム{shown_items}件のうち、{catalogue_matches}件がカタログにあります。

  - name: shown_items_on_blocklist
    type: expect_column_values_to_be_between
    kwargs: {column: blocklist_matches, min_value: 0}
    severity: info
    message: >-
      The blocklist has {blocklist_matches} of the {shown_items} items shown.
    message_ja: >-
      表示されたアイテム{shown_items}件のうち、{blocklist_matches}件がNGリストにあります。

  - name: catalogue_covers_shown_items
    type: expect_column_values_to_be_between
    kwargs: {column: catalogue_match_share, min_value: 0.9}
    severity: warn
    message: >-
      The catalogue has only {catalogue_matches} of the {shown_items} items shown. Prices, categories and coverage
      leave out the rest.
    message_ja: >-
      表示されたアイテム{shown_items}件のうち、カタログにあるのは{catalogue_matches}件だけです。残りは価格、カテゴリ、カバレッジの集計に含まれません。

  - name: catalogue_ids_keep_zeros
    type: expect_column_values_to_be_between
    kwargs: {column: catalogue_near_misses, max_value: 0}
    severity: warn
    message: >-
      {catalogue_near_misses} shown items differ from a catalogue id only in letter case or leading zeros
      ({catalogue_example}). A spreadsheet may have dropped the zeros: save the ids as text.
    message_ja: >-
      表示されたアイテムのうち{catalogue_near_misses}件は、カタログのIDと先頭のゼロか大文字・小文字だけが異なります（{catalogue_example}）。表計算ソフトでゼロが落ちた可能性があります。IDは文字列として保存してください。

  - name: blocklist_ids_keep_zeros
    type: expect_column_values_to_be_between
    kwargs: {column: blocklist_near_misses, max_value: 0}
    severity: warn
    message: >-
      {blocklist_near_misses} shown items differ from a blocklist id only in letter case or leading zeros
      ({blocklist_example}), so they don't count as blocked. A spreadsheet may have dropped the zeros: save the ids as
      text.
    message_ja: >-
      表示されたアイテムのうち{blocklist_near_misses}件は、NGリストのIDと先頭のゼロか大文字・小文字だけが異なるため（{blocklist_example}）、NGアイテムとして数えられません。表計算ソフトでゼロが落ちた可能性があります。IDは文字列として保存してください。

  - name: blocked_ids_are_in_catalogue
    type: expect_column_values_to_be_between
    kwargs: {column: unknown_blocked_ids, max_value: 0}
    severity: info
    message: >-
      {unknown_blocked_ids} ids on the blocklist are not in the catalogue, such as {unknown_blocked_example}.
    message_ja: >-
      NGリストのIDのうち{unknown_blocked_ids}件がカタログにありません（例：{unknown_blocked_example}）。
