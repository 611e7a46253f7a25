with with_pages as (
    select
        events.*,
        coalesce(
            case when {{ in_attribution_window('events.at_us', 'sole.at_us') }} then sole.serp_id end, chosen.serp_id
        ) as named_serp_id,
        coalesce(sole.at_us, chosen.serp_us) as named_serp_us,
        coalesce(sole.user_id, chosen.user_id) as page_user_id
    from {{ ref('int_kept_events') }} as events
    left join {{ ref('int_sole_pages') }} as sole on events.search_id = sole.search_id
    left join {{ ref('int_chosen_pages') }} as chosen on events.event_key = chosen.event_key
)

select
    event_key,
    event_id,
    type,
    kind,
    kind_order,
    at_us,
    local_day,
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
