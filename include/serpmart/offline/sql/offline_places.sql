{{ config(materialized='table') }}
-- The first place of each item in each list.
with listed as (
    select metric_date, collection, "system", source, query, list_id, item_id, "position" as place
    from {{ ref('fct_impression') }}
    inner join {{ ref('offline_live_lists') }} on serp_id = list_id
    {% if runs %}
        union all
        select metric_date, collection, "system", 'run' as source, query, 0 as list_id, item_id, place
        from {{ ref('offline_runs') }}
    {% endif %}
)

select metric_date, collection, "system", source, query, list_id, item_id, min(place) as place
from listed
group by metric_date, collection, "system", source, query, list_id, item_id
