# The models run in these stages. A stage reads only those above it, and starts when they are done. Its rows for a day
# depend only on what it reads around that day. They are stored, and built again only when the rows that it reads change.
#
# stores:     its results. Any other model that they need is built with them, and not kept.
# reads:      each input, and how far it reaches `back` from the day's start and `ahead` of its end, as sums of limits.
#   by:       the input's time column that the reach applies to. Without it, a stored input is read by whole days.
#   lookup:   the stage only fetches more columns for rows that another input names, so a change here rebuilds nothing.
# only_with:  the stage has no rows, and is skipped, when this input has none.

predictions:
  stores: [run_prediction]
  only_with: raw_predictions
  reads:
    - {input: raw_predictions}

searches:
  stores: [int_kept_pages, int_search_counts, run_request]
  reads:
    - {input: raw_searches, back: [repeat]}

orders:
  stores: [int_resent_order_lines]
  only_with: raw_order_events
  reads:
    - {input: raw_order_events, back: [order_repeat]}

events:
  stores: [int_kept_events, int_event_counts, int_logged_kinds]
  only_with: raw_events
  reads:
    - {input: raw_events, back: [day]}
    - {input: int_resent_order_lines}
    - {input: raw_impressions}

clients:
  stores: [int_client_logins]
  reads:
    - {input: int_kept_pages}
    - {input: int_kept_events}

logins:
  stores: [int_page_logins, int_event_logins]
  reads:
    - {input: int_kept_pages}
    - {input: int_kept_events}
    - {input: int_client_logins, back: [day], ahead: [day]}

variants:
  stores: [int_event_parents]
  only_with: item_parents
  reads:
    - {input: int_kept_events}
    - {input: item_parents}

impression_pages:
  stores: [int_nearby_pages]
  only_with: raw_impressions
  reads:
    - {input: raw_impressions}
    - {input: int_kept_pages, by: at_us, back: [attribution, clock_skew, paging], ahead: [paging, clock_skew]}

impressions:
  stores: [int_logged_slots, int_impression_counts]
  only_with: raw_impressions
  reads:
    - {input: raw_impressions, back: [attribution, clock_skew]}
    - {input: int_nearby_pages}
    - {input: raw_searches, back: [attribution], ahead: [clock_skew], lookup: true}

touches:
  stores: [int_earlier_touches]
  reads:
    - {input: int_kept_events, by: at_us, back: [touch]}
    - {input: int_event_logins, by: at_us, back: [touch]}
    - {input: int_event_parents, by: at_us, back: [touch]}

attribution:
  stores: [int_credited_events]
  reads:
    - {input: int_kept_events}
    - {input: int_event_logins}
    - {input: int_event_parents}
    - {input: int_earlier_touches}
    - {input: int_kept_pages, by: at_us, back: [touch], ahead: [clock_skew]}
    - {input: int_page_logins, by: at_us, back: [touch], ahead: [clock_skew]}
    - {input: int_logged_slots, by: page_us, back: [touch], ahead: [clock_skew]}
    - {input: raw_searches, back: [touch], ahead: [clock_skew], lookup: true}

pages:
  stores: [int_placed_pages, int_page_users, int_short_clicks, int_click_exits]
  reads:
    - {input: int_kept_pages, by: at_us, back: [session], ahead: [typing, satisfied]}
    - {input: int_page_logins, by: at_us, back: [session], ahead: [typing, satisfied]}
    - {input: int_credited_events, by: at_us, back: [activity], ahead: [satisfied]}
    - {input: int_credited_events, by: page_us, back: [paging]}
    - {input: int_logged_slots, by: page_us, back: [paging]}

outcomes:
  stores:
    - int_known_measures
    - int_search_outcomes
    - int_clicked_positions
    - fct_interaction
    - fct_conversion
    - fct_refund
    - run_event_type
    - run_row_count
  reads:
    - {input: int_credited_events, by: at_us}
    - {input: int_credited_events, by: page_us, ahead: [paging]}
    - {input: int_short_clicks, by: page_us, ahead: [paging]}
    - {input: int_short_clicks, by: at_us}
    - {input: int_click_exits, by: page_us, ahead: [paging]}
    - {input: int_click_exits, by: click_us}
    - {input: int_placed_pages, by: search_us, back: [attribution, paging], ahead: [clock_skew]}
    - {input: int_search_counts}
    - {input: int_event_counts}
    - {input: int_impression_counts}
    - {input: int_logged_kinds, back: [day]}
    - {input: event_kinds}
    - {input: int_logged_slots, by: page_us, ahead: [paging], lookup: true}
    - {input: raw_searches, ahead: [paging], lookup: true}

session_searches:
  stores: [int_session_searches]
  reads:
    - {input: int_placed_pages, by: search_us}
    - {input: int_page_users, by: search_us}
    - {input: int_page_users, by: session_start_us}
    - {input: int_search_outcomes}
    - {input: int_kept_pages, lookup: true}

sessions:
  stores: [int_search_sequences]
  reads:
    - {input: int_session_searches, by: session_us, back: [day]}

page_facts:
  stores: [fct_serp]
  reads:
    - {input: int_placed_pages, by: search_us}
    - {input: int_page_users, by: search_us}
    - {input: int_kept_pages, by: at_us, ahead: [paging], lookup: true}

search_facts:
  stores: [fct_search]
  reads:
    - {input: int_placed_pages, by: search_us}
    - {input: int_page_users, by: search_us}
    - {input: int_search_outcomes}
    - {input: int_search_sequences}
    - {input: int_known_measures}
    - {input: int_kept_pages, by: at_us, ahead: [paging], lookup: true}

impression_facts:
  stores: [fct_impression]
  reads:
    - {input: int_placed_pages, by: search_us}
    - {input: int_clicked_positions}
    - {input: int_known_measures}
    - {input: int_logged_slots, by: page_us, ahead: [paging], lookup: true}
    - {input: raw_searches, ahead: [paging], lookup: true}
