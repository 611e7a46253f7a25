{{ config(materialized='view') }}

with flagged as (
    select
        pages.*,
        pages.is_crawler or bots.user_key is not null as is_bot,
        superseded.serp_id is not null as is_superseded,
        coalesce(pages.item_count, logged.logged_items) as shown_items,
        logged.first_slot,
        logged.viewed_items,
        logged.slots_key
    from {{ ref('int_pages') }} as pages
    left join {{ ref('int_bot_days') }} as bots
        on pages.user_key = bots.user_key and pages.local_day = bots.local_day
    left join {{ ref('int_superseded_pages') }} as superseded on pages.serp_id = superseded.serp_id
    left join {{ ref('int_logged_lists') }} as logged on pages.serp_id = logged.serp_id
    where {{ near_built('pages.at_us', back=['paging']) }}
)

select
    *,
    not is_failed and not is_bot and not is_superseded as is_counted
from flagged
