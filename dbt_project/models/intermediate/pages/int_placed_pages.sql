{{ config(materialized='view') }}

with placed as (
    select
        pages.*,
        coalesce(later.first_serp_id, pages.serp_id) as first_serp_id,
        coalesce(later.search_us, pages.at_us) as search_us,
        -- The cap keeps an absurd page number within an integer.
        least(1000000000, coalesce(
            pages.page_offset,
            later.first_length + cast(pages.page - 2 as bigint) * coalesce(pages.page_size, later.first_length),
            cast(pages.page - 1 as bigint) * coalesce(pages.page_size, later.first_page_size, pages.shown_items, 0)
        )) as start_position
    from {{ ref('int_flagged_pages') }} as pages
    left join {{ ref('int_later_pages') }} as later on pages.serp_id = later.serp_id
    where {{ is_built('pages.local_day') }}
)

select
    {{ as_date('local_day') }} as built_date,
    local_day,
    at_us,
    {{ day_of('search_us') }} as search_day,
    search_us,
    row_id,
    serp_id,
    first_serp_id,
    surface,
    start_position,
    -- Logged impressions count across pages already, unless one of them lies before its page's start.
    case when item_count is null and first_slot > start_position then 0 else start_position end as slot_shift,
    item_count is not null as has_list,
    shown_items,
    viewed_items,
    slots_key,
    is_bot,
    is_superseded,
    is_counted
from placed
