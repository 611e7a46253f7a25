{{ config(materialized='table') }}
-- The steps of one search of each pattern.
with examples as (
    select pattern_id, min(first_serp_id) as first_serp_id from {{ ref('click_patterns') }}
    group by pattern_id
)

select pattern_id, step, item, place, grade
from {{ ref('click_steps') }}
inner join examples using (first_serp_id)
