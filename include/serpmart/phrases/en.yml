# All phrases in English, starting with the report's. ja.yml has the same keys. Metrics declare their own names.
page:
  title: Search report
  footer: "Days are in {timezone} time. Made by serpmart."
  against: "against {period}"
  named: "{name}: {value}"
  not_by_segment: "Clicks by position, the work list, experiments, offline quality, merchandising and system health are not kept by segment. See the report without a segment."
tile:
  bad: worse
  good: better
  unusual: unusual
  before: "from {value}"
  per_day: in the daily mean
change:
  title: What changed
  was: "{name} was {value}, against {before} for {period} ({change})."
date:
  months: Jan Feb Mar Apr May Jun Jul Aug Sep Oct Nov Dec
  weekdays: Mon Tue Wed Thu Fri Sat Sun
  long: "{weekday} {day} {month} {year}"
  short: "{weekday} {day} {month}"
  axis: "{day} {month}"
  month: "{month} {year}"
  range: "{first} to {last}"
unit:
  # On an axis.
  seconds: s
  milliseconds: ms
  points: "{number} pt"
  # On an axis: each size, and its suffix.
  large: "1e3:k 1e6:M 1e9:B"
common:
  quote: "“{text}”"
  comma: "; "
  space: " "
  range: "{low} to {high}"
  missing: "To see more here, add {inputs}."
  rest: "The rest are in {table}."
  no_value: (none)
  no_query: (no query)
  metric: Metric
  query: Query
  surface: Surface
  users: Users
  interval: 95% interval
need:
  click events: click events (inbox/events)
  click events with positions: click events (inbox/events)
  conversion events: purchases (inbox/events)
  query: query on searches
  query and user_id: query and user_id on searches
  dwell_ms: dwell_ms on clicks
  item_ids or impressions: the items shown (item_ids on searches, or inbox/impressions)
  total_hits or item_ids: total_hits or item_ids on searches
  latency_ms: latency_ms on searches
  judgments: relevance judgments (inbox/judgments)
  items: a catalogue (inbox/items)
  blocklist: a blocklist (inbox/blocklist)
  revenue: revenue on purchases
  indexed_at: indexed_at in the catalogue
verdict:
  blocked: "No verdict: the day's data failed its checks"
  older_figures: "The figures below are for {day}, the last day that passed"
  no_searches: No searches were logged
  stale: These figures are out of date
  doubtful: No alerts, but the data has warnings
  worse: Worse than usual
  better: Better than usual
  attention: Needs attention
  tracking: Tracking has changed
  mix: The mix of searches changed
  traffic: Unusual traffic
  normal: A normal day
  normal_why: "All {n} metrics that could be judged are in their usual range."
  normal_why_one: The one metric that could be judged is in its usual range.
  special: "Not judged: {name}"
  special_why: A sale or holiday is not compared with ordinary days.
  partial: The day's logs stop early
  partial_why: It will be judged when the rest arrive.
  early: Too early to tell
  early_why: A verdict needs about a week of earlier days to compare with.
  alert_days: "Alerts on {n} of {total} days"
  better_days: "Better than usual on {n} of {total} days"
  no_alerts: "No alerts in {n} days"
  no_alerts_one: No alerts on its one day
  no_alerts_in_part: "No alerts on the {n} days that could be judged"
  no_alerts_in_part_one: No alerts on the one day that could be judged
  not_judged: None of these days could be judged
  missing: "There are no figures for {n} of the {total} days: {days}."
  missing_before: "The period compared has no figures for {n} of its {total} days: {days}."
  nothing_before: "There are no figures for {period} to compare with."
  until_today: The last day is not over yet.
  open_period: Purchases can still be credited to the last day, so conversions and revenue may still rise.
  fell: "{name} fell to {value}, from a usual {usual}."
  rose: "{name} rose to {value}, from a usual {usual}."
  earlier: "{day}, now final: {text}"
  more: "There are {n} more alerts like it."
  more_one: There is one more alert like it.
  today: The day is not over yet.
  open: Purchases can still be credited to this day, so conversions and revenue are not judged yet.
  warnings: "The data has {n} warnings: see Data quality."
  warnings_one: "The data has a warning: see Data quality."
  provisional: may still rise
  against_usual: vs usual
  against: "vs {day}"
cause:
  rate: "Main cause: {what} ({before} → {after})."
  traffic: "Main cause: searches for {what} ({before} → {after})."
  zero_hits: "Main cause: zero hits for {what} ({before} → {after})."
  tracking: "Main cause: click tracking for {what} ({before} → {after} clicks a search)."
  latency: "Main cause: response time for {what} ({before} → {after})."
  mix: "Main cause: the share of {what} in the traffic ({before} → {after})."
  scattered_mix: "Main cause: people searched for other things."
  everywhere: The change is across the board.
alerts:
  title: Alerts and causes
  failed: "The latest run failed: {text}"
  held: "{day} is held back: {text}"
  dated: "{day}: {text}"
  causes: "Why, against {day}"
  no_cause: No query or segment stands out.
  companions: What changed with it
  items: "Take down: {items}"
  rare: Rare queries
  rest: "The other {n}"
  rest_one: One other
  effect: Effect
trends:
  title: Trends
  band_key: The shading is the usual range. A cross is a day that was worse or unusual, and a diamond one that was better.
  open_key: A hollow dot may still rise, as later purchases are credited.
  one_day: Trends start with the second day of logs.
  own: Your own metric
  surfaces: By surface
  segments: By segment
  segment: Segment
  unknown_key: "A dash means unknown: the logs can't give that figure."
  all_metrics: Every metric
  against: "Below each rate is its change from {period}."
  change: Change
  period_key: The grey column is the period, and the figure beside a title is for all of it.
  users_key: Users, sessions and orders can't be added up over days. They are shown for a day, and for a whole week or month without a segment.
segment:
  ranker: Ranker
  sort: Sort order
  query_band: Query frequency
  category: Category
  brand: Brand
  seller: Seller
  device: Device
  query: Query
  top_category: Category shown
query_band_value:
  head: head
  torso: torso
  tail: tail
funnel:
  title: Funnel
  stage: Stage
  searched: Searched
  found: Found something
  clicked: Clicked
  carted: Added to cart
  converted: Converted
  share: Share
  key: "The grey ticks and the changes are against {period}."
  returning: Returning users
  cohort: Searched
  days_ago: "{n} days before"
  days_ago_one: the day before
  returning_key: Of the users who searched on an earlier day, the share who searched on this one.
  returning_period_key: Of the users who searched on one day, the share who searched again this many days later, over all days of the period.
positions:
  title: Positions
  tick: "{n}"
  position: "Position {n}"
  unknown: "Clicks by position and by item are unknown for this day: the clicked items can't be found in the lists shown. See Data quality."
  curve: Click rate by position
  curve_key: Clicked impressions ÷ impressions.
  examination: How far down users look
  examination_key: "The chance that a position is seen, relative to the first, with its 95% interval. Fitted on clicks since {first}."
  ranking: Ranking quality by clicks
  cutoff: Cutoff
  top: "Top {n}"
work_list:
  title: What to fix first
  empty: No query stands out as worth fixing.
  lead: What to try
  searches: "Searches in {n} days"
  searches_one: Searches that day
  corrections: Commonest corrections
  typed: Typed
  retyped: Then typed
  times: Times
  then_clicked: Then clicked
  corrections_key: "From {first} to {last}. To export them as synonym candidates, run: serpmart synonyms"
  rewrite: "Users went on to “{query}”"
  daily_click_gain: Clicks a day
  daily_revenue_gain: Revenue a day
  promote: "Rank {item} higher"
  rewritten: "{clicked} of {typed} then clicked"
  key: "From {first} to {last}. Clicks and revenue are estimates of what a fix would win."
  more: More queries
experiments:
  title: Experiments
  none: No experiment ran this week. Log experiment and variant on searches (or teams, for interleaving) to see one here.
  versus: "{experiment}: {variant} against {control}"
  alone: "{experiment}: {variant}"
  teams: "{variant} against {control}"
  per_user: "{name} per user"
  interval: Always-valid interval
  users: "{n} users in this variant, {first} to {last}."
  units: "{n} users or anonymous searches in this variant, {first} to {last}."
  adjusted: "{lift} adjusted"
  adjusted_key: An adjusted lift allows for how the same users behaved before the test (CUPED), so it differs from the two values beside it.
  by_segment: "{title}, by segment: {name}"
  segment: Segment
  segment_users: "{control} and {variant} users"
  alike: "No difference in the effect by {segments} has been found."
  segment_key: A user belongs to the segment of their first search in the test. Intervals and tests are corrected for the number of segments.
  key: These intervals may be read every day. One that crosses the grey line at zero shows no difference yet.
  interleaving: Interleaving
  experiment: Experiment
  verdict: Verdict
  score: Wins / losses / ties
  preference: Preference
  interleaving_key: Preference is (wins − losses) ÷ (wins + losses + ties).
  policies: What another policy would have got
  policy: Policy
  logged: Actual
  estimate: Estimate
  policies_key: Impression CTR, estimated from 28 days of logged propensities (self-normalised IPS).
role:
  primary: primary metric
  guardrail: guardrail
outcome:
  better: better
  worse: worse
  higher: higher
  lower: lower
  inconclusive: inconclusive
  guardrail_breached: guardrail breached
  too_little_data: too little data
  no_control: no control
  sample_ratio_mismatch: split is off
  undeclared_split: split undeclared
  unfair_teams: unfair teams
decision:
  ship: Ship
  dont_ship: Don't ship
  keep_running: Keep running
  keep_running_for: "Keep running for at least {n:,} more days"
  keep_running_for_one: Keep running for at least one more day
  stop: Stop
  no_decision: No decision
  line: "{action}. {reason}"
  result: "{name} {lift} ({low} to {high})"
  result_without_interval: "{name} {lift}"
  result_without_lift: "{name}"
  risk: "{name} could still be up to {harm} worse."
  unchecked: "{name} has too little data to be checked."
  no_guardrails: Interleaving doesn't check revenue.
  differs: "The effect differs by {segments}."
  ended: The test has ended.
  ends_sooner: "It is set to end in {n} days, so set a later end or add users."
  ends_sooner_one: It is set to end in one day, so set a later end or add users.
decision_reason:
  better: "It is better: {result}."
  worse: "It is worse: {result}."
  guardrail_breached: "A guardrail is breached: {result}."
  guardrail_in_doubt: "The primary metric is better, but a guardrail may be harmed: {result}."
  more_failures: Its requests fail more often than the control's.
  no_useful_effect: "No gain of {effect} or more is left to find: {result}."
  ended: The test has ended without a clear result.
  inconclusive: "There is no clear difference yet: {result}."
  too_little_data: There is too little data so far.
  no_direction: "The primary metric moved, but it has no good direction: {result}."
  not_logged: The primary metric is not in the logs.
  no_control: No variant has the control's name. Name the control in serpmart.yml.
  sample_ratio_mismatch: The variants' sizes don't fit the split. Check assignment and logging.
  undeclared_split: The variants' sizes are far from equal. If that is intended, declare the split in serpmart.yml.
  uneven_exclusion: Too many users were seen in two variants.
  unbalanced_segment: "The variants have different mixes of {segment}. Check assignment and logging."
  unfair_teams: The teams are not shown equally. Check the draft and its logging.
caveat:
  unbalanced_segment: If the variant itself changes a segment's value, leave that segment out of the plan's segments in serpmart.yml.
  stray_variants: "These variants have very few users and are not in the plan, so they are left out: {names}."
  more_failures: This variant fails more often than the control. Other metrics leave failed requests out, which can flatter it.
  not_logged: The logs don't give the primary metric. Log what it needs, or choose another in serpmart.yml.
  uneven_exclusion: There is no verdict, because leaving out the users seen in two variants has shrunk the smaller one. Give each user_id one variant on every device, or use an equal split.
  missing_days: Days that are blocked or have no logs are left out.
  limit_reached: The limit of 90 days was reached, and later logs aren't read. To go on, set a later end in serpmart.yml.
offline:
  title: Offline quality
  judgments: Against your judgments
  collection: "Against the judgments in {name}"
  system: System
  live: "live, {day}"
  run: "run, {day}"
  queries: "{n} queries"
  queries_one: 1 query
  key: A live ranker is scored on the judged queries that users typed, and a run on all of them.
  predictions: Prediction error
  model: Model
merchandising:
  title: Merchandising
  blocked: Blocked items that were shown
  act: take down
  item: Item
  first_query: First shown for
  top_position: Highest position
  clicks: Clicks
  shown: Times shown
  uncounted: "+{n} uncounted"
  unknown: "Which items were shown, blocked ones included, is unknown for this day: the lists hold no item ids. See Data quality."
  lorenz: Lorenz curve
  lorenz_of: "Lorenz curve, {day}"
  least_seen: "The least seen {share} of items"
  top_impressions: "The top 10% of items had {share} of the impressions."
  top_views: "The top 10% by clicks had {share} of the clicks."
  lorenz_key: The diagonal is even exposure.
  attribute: "{name}: share of exposure"
  attribute_key: Bars are the share of impressions, and grey ticks the share of the catalogue.
  targets: Targets
  target: Target
system:
  title: System health
  latency: Latency, all surfaces
  hour: "{n}:00"
  hourly_latency_p95_ms: Latency (p95) by hour
  hourly_requests: Requests by hour
  period_latency_p95_ms: Each hour's highest value on any day of the period.
  period_requests: Summed over the days of the period.
quality:
  title: Data quality
  passed: "All {n} checks passed."
  passed_in_part: "The {n} checks found no fault in the files that were read. They did not see the refused ones."
  failed: "{n} of {total} checks failed"
  finding: Finding
  effect: Effect
  block: blocks the day
  warn: warning
  rows: What became of the rows
  input: Input
  read: Read
  kept: Kept
  duplicate: Duplicate
  rejected: Rejected
  unreadable: Unreadable cells
  unattributed: Uncredited
  rows_key: Read = kept + duplicate + rejected. Uncredited events are kept, but belong to no search. A row with an unreadable cell is kept, with that cell unknown.
  uncounted: Kept, but not counted as searches
  reason: Reason
  pages: Result pages
  pages_bot: Served to bots
  pages_typing: Served while the user was still typing
  pages_failed: Failed requests
  unknown_events: Event names that no metric counts
  event_name: Name
  events: Events
  unknown_events_key: To count one, list it under events in serpmart.yml.
  blocked_days: Earlier days that are blocked
  day: Day
# The explorer.
web:
  title: Search explorer
  pages: Pages
  skip: Skip to the content
  other_language: 日本語
  permalink: Link to this view
  period: Period
  against: Compared with
  surface: Surface
  segment: Segment
  not_used: Not used here
  earlier: The period before
  later: The period after
  from: From
  to: To
  apply: Apply
  automatic: Automatic
  usual: The usual range
  all_searches: All searches
  latest_day: Latest day
  latest_week: Latest week
  week_before: The week before
  latest_month: Latest month
  month_before: The month before
  last_days: "Last {n} days"
  days_before: "The {n} days before"
  days_before_one: The day before
  four_weeks_before: 4 weeks earlier
  year_before: 52 weeks earlier
  ascending: sorted, smallest first
  descending: sorted, largest first
  previous_rows: ‹ Previous
  next_rows: Next ›
  no_rows: Nothing matches in this period.
  was: "from {value}"
  was_per_day: a day
  earlier_value: "{name} (earlier)"
  per_day: "This period has {n} published days and the other has {before}, so changes in totals are of the mean per day."
  nothing_to_compare: "No searches are published for {period}, so there is nothing to compare with."
  no_days: "No searches are published for {period}."
  no_segments: "This page's figures are of all searches. They are not kept by segment, so “{segment}” is not applied."
  list_has_no_segments: This list is not kept by segment. Choose All searches to see it.
  expired: "A query's figures by segment need the facts, which are kept from {day}. Choose later periods, or All searches."
  wrong_settings: "No run can work until this is fixed. This page uses the last valid settings.\n{text}"
  no_page: There is no such page
  not_ready: There is nothing to show yet
  bad_address: This view can't be shown
  forbidden: The explorer is for those who may read the DAG serpmart_daily
  start_again: Go to the overview
  new_tables: "This page needs a table that is not published yet. Run: serpmart run"
  unreadable: "A stored file can't be read. Run: serpmart verify"
  no_table: This page has no such table.
  bad_start: In the address, start must be a row's number.
  bad_character: The address has a NUL character.
  unknown_surface: "No search has the surface {name}."
  unknown_segment: "Write a segment as name=value, such as device=mobile. The names are {names}."
  causes: Show what caused the change in this segment
  find_query: Find a query
  find_item: Find an item by title or id
  find_value: Find by name
  searches_change: Change in searches
  ctr_change: Change in CTR
  search_gain: Searches gained
  click_gain: Clicked searches gained
  new: new
  since: Since
  named_items: Items that explain it
  daily_click_loss: Clicks lost a day
  none_broken: No query is broken as of the period's last day.
  typed_next: Typed next
  synonyms: Synonyms file
  not_searched: "Nobody searched for this in {period}."
  changes: What changed in the results
  clicks_changed: "Clicks per 100 searches went from {before} to {after}."
  none_named: No change in the results explains a difference beyond chance.
  no_lists: The results can't be compared, as one of the periods has no known list for this query.
  only_some_days: "The results for {period} are from {n} of its days. The facts of the others are gone, or too large to read at once."
  same_list: No item entered, left or moved.
  change: Change
  shown_per_100: Shown per 100 searches
  clicks_per_100: Clicks per 100 searches
  effects: What each item did to the clicks
  effects_key: "An effect is in clicks per 100 searches that found something, beyond what the change of position alone would give. Everything else adds {rest}."
  results: Typical results
  results_key: Items on at least a fifth of the searches come first, by position. Titles and prices are the latest.
  no_results: No results are known for this query in this period.
  picture: Picture
  open: Open
  price: Price
  typed: What users typed
  typed_before: Before this query
  typed_after: After this query
  none_before: Nobody typed another query just before this one.
  none_after: Nobody typed another query just after this one.
  times: Times
  then_clicked: Then clicked
  status: Status
  all_shown: No item of the catalogue matches that was never shown.
  values_key: Each item counts under its value in the latest catalogue.
  item_queries_key: From each day's 10,000 commonest queries, and the 50 items that each showed most.
  not_shown: "It was not shown in {period}."
  parent: Variant of
  blocked_for: "Blocked:"
  removed_on: Removed on
  item_page: Item page
  log_title: From the log to the figure
  days_left_out: "These days were built by an earlier version, and are left out: {days}. To add them: {command}"
  log_key: Why another dashboard may show another number.
  flow_searches: From logged requests to searches counted
  flow_clicks: From logged events to clicks counted
  step: Step
  rows: Rows
  of_delivered: Of those delivered
  remaining: Remaining
  definitions: Click-through rate under other definitions
  definition: Definition
  numerator: Numerator
  denominator: Denominator
  definitions_key: All are from the same logs. Each is a ratio of sums over the period.
  collection: Judgments
  baseline: Baseline
  candidate: Candidate
  two_systems: A comparison needs two systems. Deliver another run (inbox/runs), or log ranker on searches.
  no_shared_queries: These systems were scored on no query in common.
  results_for: "Results for {query}"
  worst_first: Each query, the worst change first
  online_and_offline: The same rankers, online and offline
  rankers: Rankers
  online: Online change
  offline: Offline difference
  difference: Difference
  judged: "{share} judged"
  queries: Queries
  wins: Higher
  losses: Lower
  reversible: unjudged items could reverse it
  reversible_key: "Neither system can be called better: grading their unjudged items could reverse the difference. See serpmart judge."
  summary_key: Means over the queries that both were scored on, with a paired t interval. An unjudged item counts as irrelevant, so a system with fewer judged items may be better than it scores.
  unjudged: unjudged
  grade: Grade
  share: Share of all
  from_mart: "Summed from {table}."
  from_mart_all: "Summed from {table}. All surfaces are included."
web_page:
  report: Overview
  queries: Queries
  items: Items
  systems: Systems
  log: Log to figure
  tables: Tables
web_list:
  top: Top
  top_key: The most searched queries.
  rising: Rising
  rising_key: Queries that were searched more than before.
  falling: Falling
  falling_key: Queries that were searched less than before.
  losing_clicks: Losing clicks
  losing_clicks_key: Clicked searches gained is the change in CTR × this period's searches. Open a query to see what changed in its results.
  zero_hit: Zero-hit
  zero_hit_key: Queries that found nothing at least once.
  never_clicked: Never clicked
  never_clicked_key: Queries that found something, and had no click.
  broken: Still broken
  broken_key: Their click-through rate fell when their results changed, and has not recovered by the period's last day.
  corrections: Corrections
  corrections_key: What users typed in place of a query that failed. The synonyms file is in Solr's format, which Elasticsearch and OpenSearch read too.
  shown: Items shown
  never_shown: Never shown
  never_shown_key: Items of the latest catalogue that had no impression in the period.
  queries: Queries that show it
web_unshown:
  live: It is in the catalogue, and nothing that we know of keeps it out of the results.
  blocked: It is on the blocklist.
  removed: It was removed from the catalogue.
  out_of_stock: It is out of stock.
  not_indexed: It is in the catalogue, but has not reached the search index.
  not_in_catalogue: The catalogue has no item with this id.
  no_catalogue: To see why, add a catalogue (inbox/items).
  variant: It is a variant, and results show its parent.
web_mart:
  mart_search_daily: Days
  mart_segment_daily: Segments
  mart_position_daily: Positions
  mart_item_kind_daily: Sponsored and pinned
  mart_filter_daily: Filters
  mart_seed_daily: Recommendations
  mart_suggestion_daily: Suggestions
  mart_action_daily: Actions
  mart_blocked_item_daily: Blocked items
  mart_target_daily: Targets
web_key:
  metric_date: Day
  segment_name: Segment
  segment_value: Value
  position: Position
  item_kind: Kind
  filter_name: Filter
  filter_value: Value
  seed_item_id: Recommended for
  surface: Surface
  action_type: Action
  item_id: Item
  reason: Reason
  target: Target
# Units after a number in a sentence.
suffix:
  milliseconds: " ms"
  seconds: " s"
  per_second: /s
  points: " pt"
# serpmart explain. The report and the webhook use these sentences too.
dimension:
  query: "the query {value}"
  top_category: "queries that show {value}"
  ranker: "ranker {value}"
  sort: "sort {value}"
  query_band: "queries of frequency {value}"
  application: "application {value}"
  device: "device {value}"
  category: "category {value}"
  country: "country {value}"
group:
  hours: "requests at {hours}"
  segment: "{dimension} {value}"
  rare: rare queries
  no_query: searches without a query
  all: all searches
  new: "the new {what}"
  withheld: a query that is not shown, for privacy
explain:
  period_headline: "{metric} on {surface} was {after} in {day}, against {before} in {against} ({change})."
  uneven: "The periods have {days} and {against} days with searches."
  between_places: " and "
  headline: "{metric} on {surface} was {after} on {day}, against {before} on {against} ({change})."
  chance: That could be chance.
  per_search: "{metric} per search"
  within: "for {what}"
  everywhere: across the board
  stopped: stopped
  resumed: resumed
  effect: "That is {effect}, or {share:.0%} of the change."
  replaced: The earlier figure is of the searches that it took over.
  queries: "Chiefly: {queries}."
  between_queries: ", "
  causes: Causes
  no_cause: Nothing stands out from the noise.
  companions: Changed with it
  searches: searches
  mix: mix
  traffic: traffic
  rate: rate
  more: "({n:,} more)"
  all: (all)
evidence:
  zero_hits: "The share of searches that found nothing went from {before} to {after} {where}."
  tracking: "Tracking seems to have {stopped} {where}: clicks per search went from {before} to {after}."
  latency: "The mean response time went from {before} to {after} {where}."
  rate: "{metric} went from {before} to {after} {where}."
  mix: "Traffic mix: the share of {what} went from {before} to {after}."
  traffic: "Searches went from {before} to {after} {where}."
  scattered_mix: "Traffic mix: people searched for other things, across many queries."
companion:
  zero_hits: "The zero-hit rate went from {before} to {after}."
  latency: "Latency p95 went from {before} to {after}."
  slow_hours: "Responses were slow at {subject}: the median went from {before} to {after}."
  errors: "The error rate went from {before} to {after}."
  index_lag: "Index lag p95 went from {before} to {after}."
  ranker_share: "The ranker {subject} served {after} of the searches, against {before}."
  tracking: "A tracking gap in {subject}: clicks per search went from {before} to {after}."
  unmatched: "The share of clicks that match no search went from {before} to {after}."
results:
  changed: "The results changed for {what}: {items}."
  between_items: ", "
  entered: "{item} entered at position {after}"
  left: "{item} left position {before}"
  rose: "{item} rose from {before} to {after}"
  fell: "{item} fell from {before} to {after}"
  broken: "Since {day}, the click-through rate for {what} on {surface} is {after}, down from {before}."
  zero_hits: "{share} of its searches now find nothing."
  title: "results for {what}"
  change: change
  shown: shown
  position: position
  clicks: clicks a search
  effect: effect
item_change:
  entered: entered
  left: left
  rose: rose
  fell: fell
  same: same
item_status:
  live: In the catalogue
  blocked: Blocked
  removed: Removed from the catalogue
  out_of_stock: Out of stock
  not_indexed: Not indexed
  not_in_catalogue: Not in the catalogue
  no_catalogue: No catalogue was delivered
waterfall:
  delivered: Rows delivered
  rejected: Unreadable rows
  duplicate: Repeated rows
  not_click: Events other than clicks
  other_day: Moved to the day of their search
  failed: Failed requests
  bot: Bots
  typing: Queries still being typed
  later_page: Later pages of a search
  no_search: Clicks that match no search
  uncounted_page: Clicks on pages that are not counted
  other_surface: Other surfaces
  counted: Counted
ctr_definition:
  searches: Searches with a click ÷ searches (used here)
  found_searches: Searches with a click ÷ searches that found something
  pages: Pages with a click ÷ pages, later ones included
  requests: Requests with a click ÷ all requests, bots, failures and typing included
  sessions: Sessions with a click ÷ sessions
  clicks_per_search: Clicks ÷ searches
  impressions: Items clicked ÷ items shown
problem:
  zero_hit: Finds nothing
  no_click: Seldom clicked
  bad_order: Badly ordered
# Alerts and other bad news, in the report and the webhook.
alert:
  fell: "{name} fell to {value}. Expected: {expected} ({low} to {high})."
  rose: "{name} rose to {value}. Expected: {expected} ({low} to {high})."
  within: "{name} for {place}"
  on_surface: "{name} on {place}"
  ng_impressions: "Blocked items were shown {n:,.0f} times on {surface}."
  ng_impressions_one: "Blocked items were shown once on {surface}."
  uncounted_ng_impressions: "Blocked items were shown {n:,.0f} times on {surface}, to bots or while users typed."
  uncounted_ng_impressions_one: "Blocked items were shown once on {surface}, to bots or while users typed."
  live_system: "the live ranker {name}"
  run_system: "the run {name}"
  in_collection: "{system} (judgments {name})"
  sample_ratio: "The arms of the experiment {subject} don't have the intended sizes. Check assignment and logging."
  offline: "Offline {metric} of {subject} fell to {value}, from {expected} on {day}."
  unjudged: "Unjudged items leave offline {metric} of {subject} between {value} and {high}, against {expected} on {day}. Grade them with serpmart judge."
concern:
  missing: "No {log} logged in the afternoon of {day} or later have reached the inbox."
  stale: "The newest day is {day}, {n} days before {today}. Later logs have not arrived, or were not built."
  refused: "Refused {n:,} files in inbox/{folder}. {effect} See why with serpmart status."
  refused_one: "Refused 1 file in inbox/{folder}. {effect} See why with serpmart status."
  not_counted: Their rows are not in any figure.
  not_counted_one: Its rows are not in any figure.
  not_blocked: Blocked items may be shown unnoticed.
  guardrail: "A guardrail is breached in the experiment {experiment}."
  primary: "The primary metric is worse in the experiment {experiment}."
  variant: "{name} is {value} for {variant}, and {control} for the control."
  no_control: "The experiment {experiment} can't be judged: no variant has the control's name."
  undeclared_split: "The experiment {experiment} can't be judged: its uneven split is not declared."
  unfair_teams: "The experiment {experiment} can't be judged: its teams are not shown equally."
failure:
  run: serpmart run stopped on an error.
  fetch: A file in the inbox, or the rows of a source, could not be fetched.
  own_models: A dbt model or test of this workspace failed. The run's summary says which.
  task: "The task {task} of {dag} failed, in the run {run}."
webhook:
  query: "serpmart: queries are broken"
  failure: "serpmart: the run failed"
  stale: "serpmart: the figures are out of date"
  refused: "serpmart: files were refused"
  experiment: "serpmart: an experiment needs attention"
  held: "serpmart: {day} is held back"
  alerts: "serpmart: alerts for {day}"
  more_in_status: "{n} more: see serpmart status."
  more_in_report: "{n} more are in the report."
# Superset.
dashboard:
  items: Items
  most_shown: Most shown items
  results: Typical results of each query
  title: "{name}: search quality"
  days: Days
  surface: Surface
  overview: Overview
  retention: Retention after n days
  alerts: Alerts
  queries: Queries and segments
  commonest: Commonest queries
  zero_hits: Queries that find nothing
  work_list: What to fix first
  segments: Segments
  ranking: Ranking
  pages: Ads, suggestions and filters
  kind_ctr: Click rate by kind of item
  kinds: Sponsored, pinned and organic items
  suggestions: Suggestions
  filters: Filters
  seeds: Recommendations by seed item
  click_scores: "Click nDCG and MRR, top {k}"
  positions: Click rate by position
  offline: "Offline {metric}"
  experiments: Experiments
  decisions: Decisions
  experiment_segments: A/B tests by segment
  ab_tests: A/B tests
  interleaving: Interleaving
  catalogue: Catalogue and system
  latency: Latency, ms
