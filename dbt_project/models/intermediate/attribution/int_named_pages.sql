select
    pages.row_id,
    pages.serp_id,
    xxhash64(pages.search_id) as search_key,
    pages.user_id,
    pages.at_us
from {{ ref('int_pages') }} as pages
semi join {{ ref('int_events_to_credit') }} as events on xxhash64(pages.search_id) = {{ key_of('events.search_id') }}
