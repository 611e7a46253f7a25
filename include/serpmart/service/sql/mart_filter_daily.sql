with sums as (
    select
        {% for metric in search_totals if metric in table.columns %}
            {{ metric.aggregate }} as {{ metric.name }},
        {% endfor %}
        search_date as metric_date, surface, filter_name, filter_value
    from {{ ref('fct_search') }}
    inner join filter_parts using (filters)
    group by search_date, surface, filter_name, filter_value
),

totals as (
    select sums.*, days.searches as surface_searches
    from sums
    inner join {{ ref('mart_search_daily') }} as days
        on sums.metric_date = days.metric_date and sums.surface = days.surface
)

select *, {{ ratios(table.columns) }} from totals
