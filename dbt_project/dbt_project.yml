name: serpmart
profile: serpmart
require-dbt-version: ">=1.11.0"

query-comment: null

flags:
  send_anonymous_usage_stats: false

# Write each join with its smaller side on the right: on DuckDB, joins run as they are written.
models:
  serpmart:
    +materialized: view
    intermediate:
      +materialized: table

# serpmart sets all of these for each stage; the values here serve the unit tests and the linter.
# Instants are microseconds since the epoch, and days are counted from it.
vars:
  # These three are filled in after dbt has compiled the models, so Jinja can't compute with them.
  days: 0, 1, 2
  # The start and end of each run of those days.
  spans: [[0, 259200000000]]
  # For each kind of event, a day by which it had surely been logged.
  kinds_known_from: {click: 0, action: 0, conversion: 0}

  # The zone's offset from UTC, and the later changes to it within the window.
  zone: {offset: 0, changes: []}
  event_kinds: {click: click, like: action, purchase: conversion, refund: refund, filter: refine, page_exit: exit}
  placeholder_ids: [guest]
  infinite_scroll_surfaces: []
  recommendation_surfaces: []
  fold_kana: false
  mask_queries: true
  first_page: 1
  bot_serps_per_day: 1000
  currency: JPY
  exchange_rates: {JPY: 1}
  limits:
    day: 86400000000
    event_repeat: 43200000000
    order_repeat: 604800000000
    repeat: 1800000000
    typing: 3000000
    paging: 7200000000
    session_gap: 1800000000
    refining: 1800000000
    attribution: 86400000000
    touch: 173100000000
    clock_skew: 300000000
    satisfied: 30000000
