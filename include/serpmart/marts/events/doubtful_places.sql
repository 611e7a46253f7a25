{{ config(materialized='table') }}
-- The places whose item must be looked up: an event there names no item, or names a variant.
with variants as (
    select item_id from {{ ref('ref_items') }}
    where parent_item_id is not null
)

select distinct serp_id, position
from {{ ref('logged_outcomes') }}
where
    is_shown and position is not null
    and (item_id is null or item_id in (select item_id from variants))
