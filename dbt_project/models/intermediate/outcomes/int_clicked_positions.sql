{{ config(materialized='view') }}

select
    {{ as_date('search_day') }} as built_date,
    serp_id,
    position
from {{ ref('int_placed_events') }}
where kind = 'click' and is_shown and {{ is_built('search_day') }}
group by search_day, serp_id, position
