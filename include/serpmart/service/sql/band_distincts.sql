-- By query band, the distinct metrics that can be summed over queries.
select
    {% for metric in search_distincts if metric.is_per_query %}
        sum({{ metric.name }}) as {{ metric.name }},
    {% endfor %}
    metric_date as search_date, surface, query_band as segment_value
from {{ ref('query_totals') }}
inner join {{ ref('mart_query_daily') }} using (metric_date, surface, query)
group by metric_date, surface, query_band
