{{ config(materialized='table') }}
-- The counted impressions of the items that changed, with the version that was valid at serving time, if any.
select shown.search_date, shown.surface, shown.serp_id, shown.item_id, pages.query, items.valid_from_us as version_us
from {{ ref('fct_impression') }} as shown
inner join {{ ref('changing_items') }} as changing
    on shown.search_date = changing.search_date and shown.item_id = changing.item_id
inner join {{ ref('served_pages') }} as pages on shown.serp_id = pages.serp_id
left join {{ ref('ref_items') }} as items
    on shown.item_id = items.item_id and pages.served_us >= items.valid_from_us and pages.served_us < items.valid_to_us
-- If no item changed, the impressions are not read.
where shown.is_counted and {{ literal(has_rows(ref('changing_items'))) }}
