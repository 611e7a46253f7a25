{{ config(materialized='table') }}
-- The item that was shown in each doubtful place.
select serp_id, position, item_id
from {{ ref('fct_impression') }}
inner join {{ ref('doubtful_places') }} using (serp_id, position)
