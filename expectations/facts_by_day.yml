# Checks on a whole day of facts. A figure is NULL, and passes, where the day is too small to judge.
table: facts_by_day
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
    severity: block
    message: >-
      {null_keys} rows have no key, in {null_keys_in}.
    message_ja: >-
      キーのない行が{null_keys}行あります（{null_keys_in}）。

  - name: facts_match_raw_counts
    type: expect_column_values_to_be_between
    kwargs: {column: raw_count_gap, max_value: 0}
    severity: block
    message: >-
      The facts don't account for every stored row: {raw_count_gap_in}.
    message_ja: >-
      取り込んだ行数とファクトの行数が合いません（{raw_count_gap_in}）。

  - name: facts_agree
    type: expect_column_values_to_be_between
    kwargs: {column: fact_count_gap, max_value: 0}
    severity: block
    message: >-
      The facts disagree with each other: {fact_count_gap_in}.
    message_ja: >-
      ファクトどうしの件数が合いません（{fact_count_gap_in}）。

  - name: click_feed_is_running
    type: expect_column_values_to_be_between
    kwargs: {column: share_of_expected_clicks, min_value: {$PARAMETER: stopped_feed_share}}
    severity: block
    message: >-
      The click feed seems to have stopped: {searches} searches have {clicks} clicks, where earlier days predict about
      {expected_clicks}. Likely cause: the day's events file is missing, or clicks have a new event name. The day is
      published once its clicks arrive.
    message_ja: >-
      クリックのログが止まっているようです。検索{searches}件に対してクリックは{clicks}件で、過去の日からの予測は約{expected_clicks}件です。この日のイベントのファイルが届いていないか、クリックのイベント名が変わった可能性があります。クリックが届けば、この日は公開されます。

  - name: clicks_match_searches
    type: expect_column_values_to_be_between
    kwargs: {column: unmatched_click_share, max_value: {$PARAMETER: unmatched_click_share}}
    severity: block
    message: >-
      {unmatched_clicks} of {logged_clicks} clicks match no search. {likely_cause}
    message_ja: >-
      クリック{logged_clicks}件のうち{unmatched_clicks}件が、どの検索にも紐付きません。{likely_cause}

  - name: clicks_follow_searches_promptly
    type: expect_column_values_to_be_between
    kwargs: {column: click_delay_hours, max_value: 0}
    severity: block
    message: >-
      Hardly any click comes soon after its search. {likely_cause}
    message_ja: >-
      検索の直後のクリックがほとんどありません。{likely_cause}

  - name: clicks_are_near_usual
    type: expect_column_values_to_be_between
    kwargs: {column: share_of_expected_clicks, min_value: 0.5}
    severity: warn
    message: >-
      There are {clicks} clicks, where earlier days predict about {expected_clicks}.
    message_ja: >-
      クリックは{clicks}件で、過去の日からの予測（約{expected_clicks}件）を大きく下回っています。

  - name: clicks_have_a_known_name
    type: expect_column_values_to_be_between
    kwargs: {column: possible_clicks, max_value: 0}
    severity: warn
    message: >-
      No event is a click, and no metric counts those named {possible_click_names}. If one of these is your click, list
      it under events.click in serpmart.yml.
    message_ja: >-
      クリックとして扱われるイベントがなく、{possible_click_names} という名前のイベントはどの指標にも使われていません。この中にクリックがあれば、serpmart.yml の events.click に追加してください。

  - name: few_orphan_clicks
    type: expect_column_values_to_be_between
    kwargs: {column: unmatched_click_share, max_value: 0.1}
    severity: warn
    message: >-
      {unmatched_click_share%} of the clicks match no search, and count in no search metric.
    message_ja: >-
      クリックの{unmatched_click_share%}がどの検索にも紐付かず、検索の指標に含まれていません。

  - name: clicked_items_were_shown
    type: expect_column_values_to_be_between
    kwargs: {column: unlisted_click_share, max_value: 0.5}
    severity: warn
    message: >-
      {unlisted_click_share%} of the clicks are on items that their page's list doesn't have. Item ids may differ
      between the two logs, or some pages have no list.
    message_ja: >-
      クリックの{unlisted_click_share%}が、そのページの検索結果にないアイテムへのものです。ログ間でアイテムIDが異なるか、検索結果が記録されていないページがある可能性があります。

  - name: volume_is_near_usual
    type: expect_column_values_to_be_between
    kwargs: {column: volume_ratio, min_value: 0.4, max_value: 2.5}
    severity: warn
    message: >-
      The day has {volume_ratio%} of the usual {usual_requests} requests.
    message_ja: >-
      リクエスト数が普段（{usual_requests}件）の{volume_ratio%}です。

  - name: few_bots
    type: expect_column_values_to_be_between
    kwargs: {column: bot_share, max_value: 0.3}
    severity: warn
    message: >-
      Bots made {bot_share%} of the requests. They are left out of user metrics.
    message_ja: >-
      リクエストの{bot_share%}がボットによるものです。ユーザーの指標からは除いています。

  - name: few_failures
    type: expect_column_values_to_be_between
    kwargs: {column: failed_share, max_value: 0.05}
    severity: warn
    message: >-
      {failed_share%} of the requests failed.
    message_ja: >-
      リクエストの{failed_share%}が失敗しています。

  - name: times_have_seconds
    type: expect_column_values_to_be_between
    kwargs: {column: serps_with_seconds, min_value: 1}
    severity: warn
    message: >-
      No search's time has seconds, as when a spreadsheet saves the log. A new query in the same minute then counts as
      typing, and short clicks are miscounted. Export the times with seconds, and retract this file.
    message_ja: >-
      検索の時刻に秒がありません。表計算ソフトで保存すると、秒が失われることがあります。同じ分のうちの再検索は入力途中とみなされ、短時間クリックも正しく数えられません。秒を含めて出力し直し、このファイルは retract で取り消してください。

  - name: orders_are_logged_once
    type: expect_column_values_to_be_between
    kwargs: {column: relogged_order_lines, max_value: 0}
    severity: warn
    message: >-
      {relogged_order_lines} order lines are logged again at another time, as when a confirmation page is reloaded, and
      their revenue counts each time. To count them once, give purchases their order_id as event_id.
    message_ja: >-
      同じ注文明細{relogged_order_lines}件が別の時刻にも記録されており、売上が重複しています。購入完了ページの再読み込みなどが考えられます。1回だけ数えるには、購入イベントの event_id に order_id を指定してください。

  - name: repeats_agree
    type: expect_column_values_to_be_between
    kwargs: {column: conflicts, max_value: 0}
    severity: warn
    message: >-
      {conflicts} rows repeat another's key with other values. The earliest counts. Likely cause: a search_id that is
      used again. Give each change of filters or sort an id of its own. Where pages or days share an id, give
      impressions their surface, page and shown_at.
    message_ja: >-
      キーが同じで内容の異なる行が{conflicts}行あります。最も早い行を採用しています。search_id が使い回されている可能性があります。絞り込みや並び順を変えた検索には別のIDを付けてください。複数のページや日でIDが同じになる場合は、インプレッションに surface、page、shown_at も記録してください。
