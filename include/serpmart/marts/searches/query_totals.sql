{{ config(materialized='table') }}
-- By day, surface and query: the users, and the metrics that can be summed over queries.
with totals as (
    select
        search_date,
        surface,
        coalesce(query, '') as query,
        -- Doubles are exact at this size, and are summed much faster than 128-bit integers.
        {% for metric in search_totals %}
            sum(cast({{ metric.per_search }} as double)) as {{ identifier(metric.name) }},
        {% endfor %}
        {% for metric in search_distincts if metric.is_per_query %}
            {{ metric.count_of(metric.of) }} as {{ metric.name }},
        {% endfor %}
        nullif(count(distinct user_id), 0) as search_users
    from {{ ref('fct_search') }}
    group by search_date, surface, coalesce(query, '')
)

select
    search_date as metric_date,
    surface,
    query,
    {% for metric in search_totals %}
        {{ identifier(metric.name) }},
    {% endfor %}
    {% for metric in search_distincts if metric.is_per_query %}
        case when has_queries then {{ metric.name }} end as {{ metric.name }},
    {% endfor %}
    search_users
from totals
left join {{ ref('days_with_queries') }} using (search_date)
