with events as (
    select
        event_key as probe_id,
        user_id,
        item_id,
        at_us
    from {{ ref('int_search_id_credits') }}
    where search_id is null and kind in ('click', 'action') and user_id is not null and item_id is not null
),

their_pages as (
    select
        pages.row_id,
        pages.serp_id,
        pages.user_id,
        pages.at_us,
        {{ page_order('pages') }} as page_order
    from {{ ref('int_pages') }} as pages
    semi join events on pages.user_id = events.user_id
),

showings as (
    select shown.*
    from ({{ items_shown_by('their_pages', ['serp_id', 'user_id', 'at_us', 'page_order']) }}) as shown
    semi join events on shown.user_id = events.user_id and shown.item_id = events.item_id
),

found as (
    {{ neighbouring_pages('events', 'showings', ['user_id', 'item_id']) }}
)

select
    probe_id as event_key,
    before_id as serp_id,
    before_us as serp_us
from found
where at_us - before_us <= least({{ limit('session_gap') }}, {{ limit('attribution') }})
