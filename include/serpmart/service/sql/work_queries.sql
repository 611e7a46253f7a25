{{ config(materialized='table') }}
-- Each query's sums over the days of the work list.
select
    {% for name in ["searches", "zero_hit_searches", "clicked_searches", "item_views", "revenue"] %}
        cast(sum({{ name }}) as double) as {{ name }},
    {% endfor %}
    cast(sum(searches) - coalesce(sum(zero_hit_searches), 0) as double) as found_searches,
    surface,
    query
from {{ ref('mart_query_daily', first=first, last=last) }}
where query <> ''
group by surface, query
