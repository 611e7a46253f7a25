# Checks on a whole day of facts. A figure is NULL, and passes, where chance could explain it.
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

  - name: action_feed_is_running
    type: expect_column_values_to_be_between
    kwargs: {column: share_of_expected_actions, min_value: {$PARAMETER: stopped_feed_share}}
    severity: block
    message: >-
      The day has {share_of_expected_actions%} of the actions that earlier days predict. Likely cause: their file is
      missing, or they have a new event name. The day is published once they arrive. If you no longer log them, take
      their names out of events.action in serpmart.yml.
    message_ja: >-
      アクションが、過去の日からの予測の{share_of_expected_actions%}しかありません。ファイルが届いていないか、イベント名が変わった可能性があります。届けば、この日は公開されます。記録をやめた場合は、serpmart.yml の events.action からそのイベント名を外してください。

  - name: conversion_feed_is_running
    type: expect_column_values_to_be_between
    kwargs: {column: share_of_expected_conversions, min_value: {$PARAMETER: stopped_feed_share}}
    severity: block
    message: >-
      The day has {share_of_expected_conversions%} of the conversions that earlier days predict. Likely cause: their
      file is missing, or they have a new event name. The day is published once they arrive. If you no longer log them,
      take their names out of events.conversion in serpmart.yml.
    message_ja: >-
      コンバージョンが、過去の日からの予測の{share_of_expected_conversions%}しかありません。ファイルが届いていないか、イベント名が変わった可能性があります。届けば、この日は公開されます。記録をやめた場合は、serpmart.yml の events.conversion からそのイベント名を外してください。

  - name: impression_feed_is_running
    type: expect_column_values_to_be_between
    kwargs: {column: share_of_expected_lists, min_value: {$PARAMETER: stopped_feed_share}}
    severity: block
    message: >-
      Only {share_of_expected_lists%} of the pages that earlier days predict have impressions. Likely cause: the day's
      impressions file is missing. The day is published once it arrives.
    message_ja: >-
      表示の記録があるページが、過去の日からの予測の{share_of_expected_lists%}しかありません。この日のインプレッションのファイルが届いていない可能性があります。届けば、この日は公開されます。

  - name: money_is_in_one_currency
    type: expect_column_values_to_be_between
    kwargs: {column: other_currencies, max_value: 0}
    severity: block
    message: >-
      The day has conversions or refunds in {other_currencies_in}, which can't be added to revenue in {currency}. In
      serpmart.yml, set definitions.currency, and give each other currency a rate in definitions.exchange_rates. If you
      choose another than {currency}, backfill the published days too.
    message_ja: >-
      {other_currencies_in} のコンバージョンまたは返金があり、{currency} の売上と合算できません。serpmart.yml で definitions.currency を設定し、ほかの通貨のレートを definitions.exchange_rates に指定してください。{currency} 以外の通貨にする場合は、公開済みの日もバックフィルしてください。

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
    kwargs: {column: orphan_click_share, max_value: 0.1}
    severity: warn
    message: >-
      {orphan_click_share%} of the clicks match no search, and count in no search metric.
    message_ja: >-
      クリックの{orphan_click_share%}がどの検索にも紐付かず、検索の指標に含まれていません。

  - name: impressions_are_logged
    type: expect_column_values_to_be_between
    kwargs: {column: missing_lists, max_value: 0}
    severity: warn
    message: >-
      No page has impressions, where earlier days predict about {missing_lists} that do. Likely cause: the day's
      impressions file is missing. The figures that need them are unknown until it arrives.
    message_ja: >-
      表示の記録があるページがありません（過去の日からの予測は約{missing_lists}件）。この日のインプレッションのファイルが届いていない可能性があります。届くまで、表示に基づく指標は不明になります。

  - name: lists_have_item_ids
    type: expect_column_values_to_be_between
    kwargs: {column: unknown_item_surfaces, max_value: 0}
    severity: warn
    message: >-
      On {unknown_item_surfaces_in}, clicked items are almost never in their page's list, so figures by item or position
      are unknown. Likely cause: searches and events name items differently. Without object_id_field in the search
      request, UBI logs Lucene's document numbers in place of item ids.
    message_ja: >-
      {unknown_item_surfaces_in} では、クリックされたアイテムがそのページの検索結果にほとんど含まれていないため、アイテム別・順位別の指標は不明です。検索とイベントでアイテムIDが異なる可能性があります。UBI は、検索リクエストに object_id_field がないと、アイテムIDの代わりに Lucene の文書番号を記録します。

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

  - name: repeats_agree
    type: expect_column_values_to_be_between
    kwargs: {column: conflicts, max_value: 0}
    severity: warn
    message: >-
      {conflicts} rows repeat another with other values, and only the earliest counts. If they are pages or events of
      their own, give each its own id. Where pages or days share a search_id, give impressions their surface, page and
      shown_at.
    message_ja: >-
      ほかの行の重複でありながら内容の異なる行が{conflicts}行あり、最も早い行だけを採用しています。別のページやイベントであれば、それぞれに別のIDを付けてください。複数のページや日で search_id が同じになる場合は、インプレッションに surface、page、shown_at も記録してください。
