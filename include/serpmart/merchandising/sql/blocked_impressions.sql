{{ config(materialized='table') }}
-- The impressions, counted or not, of items that were blocked when their page was served.
select
    search_date,
    surface,
    shown.item_id,
    shown.serp_id,
    position,
    is_counted,
    first_serp_id,
    query,
    served_us,
    min(reason) as reason
from {{ ref('shown_listed_impressions') }} as shown
anti join {{ ref('unknown_items') }} using (search_date, surface)
inner join {{ ref('served_pages') }} as pages on shown.serp_id = pages.serp_id
inner join {{ ref('ref_blocked_items') }} as blocked
    on shown.item_id = blocked.item_id and served_us >= valid_from_us and served_us < valid_to_us
group by search_date, surface, shown.item_id, shown.serp_id, position, is_counted, first_serp_id, query, served_us
