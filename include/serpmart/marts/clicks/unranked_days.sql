{{ config(materialized='table') }}
-- The days and surfaces whose ranking is unknown: no click can be found in a list, and none logged a position.
select metric_date as search_date, surface, true as is_unranked
from {{ ref('known_by_position') }} as places
inner join {{ ref('known_by_item_id') }} as items using (metric_date, surface)
where not items.has_keys or (places.item_views is null and (items.impressions is null or items.item_views is null))
