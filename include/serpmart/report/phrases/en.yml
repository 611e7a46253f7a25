# The report's words in English. ja.yml has the same keys. Metrics take their names from dim_metric.
page:
  title: Search report
  footer: "Days are in {timezone} time. Made by serpmart."
date:
  months: Jan Feb Mar Apr May Jun Jul Aug Sep Oct Nov Dec
  weekdays: Mon Tue Wed Thu Fri Sat Sun
  long: "{weekday} {day} {month} {year}"
  short: "{weekday} {day} {month}"
  axis: "{day} {month}"
unit:
  seconds: "{0} s"
  milliseconds: "{0} ms"
  points: "{number} pt"
  # On an axis: from what size, divided by what, and the suffix.
  large: "1e3:1e3:k 1e6:1e6:M 1e9:1e9:B"
common:
  comma: "; "
  space: " "
  range: "{low} to {high}"
  lacking: "To see more here, add {inputs}."
  rest: "The rest are in {table}."
  no_query: (no query)
  metric: Metric
  query: Query
  surface: Surface
  users: Users
  interval: 95% interval
  week_before: The 7 days before
need:
  click events: click events (inbox/events)
  conversion events: purchases (inbox/events)
  dwell_ms: dwell_ms on clicks
  item_ids or impressions: the items shown (item_ids on searches, or inbox/impressions)
  total_hits or item_ids: total_hits or item_ids on searches
  latency_ms: latency_ms on searches
  judgments: relevance judgments (inbox/judgments)
  items: a catalogue (inbox/items)
  blocklist: a blocklist (inbox/blocklist)
  indexed_at: indexed_at in the catalogue
verdict:
  blocked: "No verdict: the day's data failed its checks"
  older_figures: "The figures below are for {day}, the last day that passed."
  no_searches: No searches were logged
  early: Too early to tell
  provisional: may still rise
  against_usual: vs usual
  against: "vs {day}"
trends:
  title: Trends
  key: "Shaded: the usual range. Red and green dots: days outside it. Hollow dots: later purchases can still be credited."
  one_day: Trends start with the second day of logs.
  own: Your own metric
  surfaces: By surface
  segments: By segment
  segment: Segment
  against_week: Below each rate is its change from the 7 days before.
  all_metrics: Every metric
segment:
  ranker: ranker
  sort: sort order
  query_band: query frequency
  category: category
  device: device
segment_value:
  head: head
  torso: torso
  tail: tail
  (none): (none)
funnel:
  title: Funnel
  stage: Searches that…
  searched: were made
  found: found something
  clicked: had a click
  carted: led to the cart
  converted: converted
  share: Share
  key: The grey ticks and the changes are against the 7 days before.
  returning: Returning users
  cohort: Searched
  days_ago: "{n} days before"
  days_ago_one: the day before
  returning_key: Of the users who searched on an earlier day, the share who searched on this one.
positions:
  title: Positions
  tick: "{n}"
  position: "Position {n}"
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
  lead: Lead
  daily_click_gain: Clicks a day
  daily_revenue_gain: Revenue a day
  promote: "Rank {item} higher"
  rewritten: "typed next: {typed}, with a click: {clicked}"
  key: "From {first} to {last}. Clicks and revenue are estimates of what a fix would win."
  more: The next queries
problem:
  zero_hit: finds nothing
  no_click: gets few clicks
  bad_order: badly ordered
experiments:
  title: Experiments
  none: No experiment ran this week. Log experiment and variant on searches (or teams, for interleaving) to see one here.
  versus: "{experiment}: {variant} against {control}"
  teams: "{variant} against {control}"
  per_user: "{name} per user"
  interval: Always-valid interval
  users: "{n} users in this variant, {first} to {last}."
  units: "{n} users or anonymous searches in this variant, {first} to {last}."
  days_needed: "At least {n} more days are needed to find the planned effect."
  days_needed_one: At least one more day is needed to find the planned effect.
  key: These intervals may be read every day. One that crosses the grey line at zero shows no difference yet.
  interleaving: Interleaving
  experiment: Experiment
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
advice:
  guardrail_breached: A guardrail got worse.
  no_control: No variant has the control's name. Name the control in serpmart.yml.
  sample_ratio_mismatch: The variants' sizes don't fit the split, so there is no verdict. Check assignment and logging.
  undeclared_split: The variants' sizes are far from equal. If that is intended, declare the split in serpmart.yml.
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
  uncounted: "+{n} on uncounted pages"
  lorenz: Lorenz curve
  top_impressions: "The top 10% of items had {share} of the impressions."
  top_views: "The top 10% by clicks had {share} of the clicks."
  lorenz_key: The diagonal is even exposure.
  attribute: "Exposure by {name}"
  attribute_key: Bars are the share of impressions, and grey ticks the share of the catalogue.
  targets: Targets
  target: Target
system:
  title: System health
  latency: Latency, all surfaces
  hour: "{n}:00"
  hourly_latency_p95_ms: Latency (p95) by hour
  hourly_requests: Requests by hour
quality:
  title: Data quality
  passed: "All {n} checks passed."
  failed: "{n} of {total} checks failed"
  finding: Finding
  effect: Effect
  block: blocks the day
  warn: warning
  rows: What became of the day's rows
  input: Input
  read: Read
  kept: Kept
  duplicate: Duplicate
  rejected: Rejected
  unattributed: Uncredited
  rows_key: Read = kept + duplicate + rejected. Uncredited events are kept, but belong to no search.
  unknown_events: Event names that no metric counts
  event_name: Name
  events: Events
  unknown_events_key: To count one, list it under events in serpmart.yml.
  blocked_days: Earlier days that are blocked
  day: Day
