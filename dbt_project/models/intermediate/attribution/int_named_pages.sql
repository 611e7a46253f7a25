select
    pages.serp_id,
    pages.search_key,
    pages.at_us
from {{ ref('int_kept_pages') }} as pages
semi join {{ ref('int_events_to_credit') }} as events on pages.search_key = {{ key_of('events.search_id') }}
