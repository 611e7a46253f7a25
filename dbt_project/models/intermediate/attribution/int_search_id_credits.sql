with sole_pages as (
    select pages.*
    from {{ ref('int_named_pages') }} as pages
    anti join {{ ref('int_shared_search_ids') }} as shared on pages.search_key = shared.search_key
),

-- Most events have a user of their own, so few pages' users are read.
page_users as (
    select
        serp_id,
        user_id
    from {{ ref('int_pages') }}
    where
        search_key in (
            select {{ key_of('events.search_id') }} from {{ ref('int_events_to_credit') }} as events
            where events.user_id is null
        )
),

with_pages as (
    select
        events.*,
        coalesce(
            case when {{ in_attribution_window('events.at_us', 'sole.at_us') }} then sole.serp_id end, chosen.serp_id
        ) as named_serp_id,
        coalesce({{ seen_from('events.at_us', 'sole.at_us') }}, chosen.serp_us) as named_serp_us,
        coalesce(page_users.user_id, chosen.user_id) as page_user_id
    from {{ ref('int_events_to_credit') }} as events
    left join sole_pages as sole on {{ key_of('events.search_id') }} = sole.search_key
    left join page_users on sole.serp_id = page_users.serp_id
    left join {{ ref('int_shared_id_credits') }} as chosen on events.event_key = chosen.event_key
)

select
    local_day,
    at_us,
    event_key,
    event_id,
    type,
    kind,
    kind_order,
    coalesce(user_id, case when named_serp_id is not null then page_user_id end) as user_id,
    search_id,
    item_id,
    parent_item_id,
    position,
    dwell_ms,
    order_id,
    order_key,
    line_id,
    quantity,
    revenue,
    currency,
    named_serp_id,
    named_serp_us
from with_pages
