{{ config(materialized='view') }}

select
    pages.*,
    coalesce(pages.session_id, pages.user_id || '@' || cast(pages.session_us as string)) as session_name,
    coalesce(pages.total_hits, placed.shown_items) = 0 as is_zero_hit,
    placed.search_day,
    placed.first_serp_id,
    placed.start_position,
    placed.shown_items,
    placed.viewed_items,
    placed.is_bot,
    placed.is_superseded,
    placed.is_counted
from {{ ref('int_user_pages') }} as pages
inner join {{ ref('int_placed_pages') }} as placed on pages.serp_id = placed.serp_id
