{{ config(materialized='view') }}

with placed as (
    select
        pages.*,
        coalesce(masked.query_raw, pages.query_raw) as masked_query_raw,
        coalesce({{ comparable('masked.query') }}, pages.query) as masked_query,
        coalesce(pagings.first_serp_id, pages.serp_id) as first_serp_id,
        coalesce(pagings.search_day, pages.local_day) as search_day,
        coalesce(sessions.session_us, pages.at_us) as session_us,
        -- The cap keeps an absurd page number within an integer.
        least(1000000000, coalesce(
            pages.page_offset,
            pagings.first_length + cast(pages.page - 2 as bigint) * coalesce(pages.page_size, pagings.first_length),
            cast(pages.page - 1 as bigint) * coalesce(pages.page_size, pagings.first_page_size, pages.shown_items, 0)
        )) as start_position
    from {{ ref('int_flagged_pages') }} as pages
    left join {{ source('workspace', 'masked_queries') }} as masked on pages.query_raw = masked.typed
    left join {{ ref('int_pagings') }} as pagings on pages.serp_id = pagings.serp_id
    left join {{ ref('int_sessions') }} as sessions on pages.serp_id = sessions.serp_id
)

select
    *,
    coalesce(session_id, user_id || '@' || cast(session_us as string)) as session_name,
    coalesce(total_hits, shown_items) = 0 as is_zero_hit,
    -- Logged impressions count across pages already, unless one of them lies before its page's start.
    case when item_count is null and first_slot > start_position then 0 else start_position end as slot_shift
from placed
