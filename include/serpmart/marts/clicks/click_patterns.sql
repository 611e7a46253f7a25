{{ config(materialized='table') }}
-- Each search's pattern: a hash of which steps were on the same item, with their grades and places, but not the item.
-- A million searches have only a few thousand patterns, so each pattern is scored once.
with items as (
    select
        first_serp_id,
        bit_xor(xxhash64(
            (cast(step as bigint) * 4 + grade) * ({{ settings.definitions.cutoffs | max }} + 1) + coalesce(place, 0)
        )) as steps
    from {{ ref('click_steps') }}
    group by first_serp_id, item
)

select first_serp_id, bit_xor(xxhash64(steps)) as pattern_id
from items
group by first_serp_id
