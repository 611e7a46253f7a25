{{ config(materialized='table') }}
-- When each version of an item was followed by another. Only an item with a version that ends early can have one.
select item_id, valid_from_us, lead(valid_from_us) over (partition by item_id order by valid_from_us) as next_us
from {{ ref('ref_items') }}
where item_id in (
    select item_id from {{ ref('ref_items') }}
    where valid_to_us < (select max(valid_to_us) from {{ ref('ref_items') }})
)
