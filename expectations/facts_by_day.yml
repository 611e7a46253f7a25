# Checks on a whole day of facts. A figure is NULL, and passes, where the day is too small to judge.
table: facts_by_day
expectations:
  - name: keys_are_unique
    type: expect_column_values_to_be_between
    kwargs: {column: repeated_keys, max_value: 0}
    severity: block
    message: >-
      {repeated_keys} rows repeat another's key, in {repeated_keys_in}.

  - name: keys_are_present
    type: expect_column_values_to_be_between
    kwargs: {column: null_keys, max_value: 0}
    severity: block
    message: >-
      {null_keys} rows have no key, in {null_keys_in}.

  - name: facts_match_raw_counts
    type: expect_column_values_to_be_between
    kwargs: {column: raw_count_gap, max_value: 0}
    severity: block
    message: >-
      The facts don't account for every stored row: {raw_count_gap_in}.

  - name: facts_agree
    type: expect_column_values_to_be_between
    kwargs: {column: fact_count_gap, max_value: 0}
    severity: block
    message: >-
      The facts disagree with each other: {fact_count_gap_in}.

  - name: click_feed_is_running
    type: expect_column_values_to_be_between
    kwargs: {column: share_of_expected_clicks, min_value: {$PARAMETER: stopped_feed_share}}
    severity: block
    message: >-
      The click feed seems to have stopped: {searches} searches have {clicks} clicks, where earlier days predict about
      {expected_clicks}. Likely cause: the day's events file is missing, or clicks have a new event name. The day is
      published once its clicks arrive.

  - name: clicks_match_searches
    type: expect_column_values_to_be_between
    kwargs: {column: unmatched_click_share, max_value: {$PARAMETER: unmatched_click_share}}
    severity: block
    message: >-
      {unmatched_clicks} of {logged_clicks} clicks match no search. {likely_cause}

  - name: clicks_follow_searches_promptly
    type: expect_column_values_to_be_between
    kwargs: {column: click_delay_hours, max_value: 0}
    severity: block
    message: >-
      Hardly any click comes soon after its search. {likely_cause}

  - name: clicks_are_near_usual
    type: expect_column_values_to_be_between
    kwargs: {column: share_of_expected_clicks, min_value: 0.5}
    severity: warn
    message: >-
      There are {clicks} clicks, where earlier days predict about {expected_clicks}.

  - name: clicks_have_a_known_name
    type: expect_column_values_to_be_between
    kwargs: {column: possible_clicks, max_value: 0}
    severity: warn
    message: >-
      No event is a click, and no metric counts those named {possible_click_names}. If one of these is your click, list
      it under events.click in serpmart.yml.

  - name: few_orphan_clicks
    type: expect_column_values_to_be_between
    kwargs: {column: unmatched_click_share, max_value: 0.1}
    severity: warn
    message: >-
      {unmatched_click_share%} of the clicks match no search, and count in no search metric.

  - name: clicked_items_were_shown
    type: expect_column_values_to_be_between
    kwargs: {column: unlisted_click_share, max_value: 0.5}
    severity: warn
    message: >-
      {unlisted_click_share%} of the clicks are on items that their page's list doesn't have. Item ids may differ
      between the two logs, or some pages have no list.

  - name: volume_is_near_usual
    type: expect_column_values_to_be_between
    kwargs: {column: volume_ratio, min_value: 0.4, max_value: 2.5}
    severity: warn
    message: >-
      The day has {volume_ratio%} of the usual {usual_requests} requests.

  - name: few_bots
    type: expect_column_values_to_be_between
    kwargs: {column: bot_share, max_value: 0.3}
    severity: warn
    message: >-
      Bots made {bot_share%} of the requests. They are left out of user metrics.

  - name: few_failures
    type: expect_column_values_to_be_between
    kwargs: {column: failed_share, max_value: 0.05}
    severity: warn
    message: >-
      {failed_share%} of the requests failed.

  - name: repeats_agree
    type: expect_column_values_to_be_between
    kwargs: {column: conflicts, max_value: 0}
    severity: warn
    message: >-
      {conflicts} rows repeat another's key with other values. The earliest counts.
