{{ config(materialized='view') }}

with flagged as (
    select
        pages.*,
        crawlers.user_agent is not null or bots.user_id is not null as is_bot,
        superseded.serp_id is not null as is_superseded,
        coalesce(pages.item_count, logged.logged_items) as shown_items,
        logged.first_slot,
        logged.viewed_items
    from {{ ref('int_pages') }} as pages
    left join {{ source('workspace', 'crawler_agents') }} as crawlers on pages.user_agent = crawlers.user_agent
    left join {{ ref('int_bots') }} as bots on pages.user_id = bots.user_id and pages.local_day = bots.local_day
    left join {{ ref('int_superseded') }} as superseded on pages.serp_id = superseded.serp_id
    left join {{ ref('int_logged_lists') }} as logged on pages.serp_id = logged.serp_id
)

select
    *,
    not is_failed and not is_bot and not is_superseded as is_counted
from flagged
