{% set user = "coalesce(user_id, search_id)" %}
with used as (
    select distinct
        {% for name, key in [("filter_name", "filter_name"), ("filter_value", "filter_name, filter_value")] %}
            {% set alike = "over (partition by search_date, surface, " ~ key ~ ")" %}
            case when min({{ user }}) {{ alike }} < max({{ user }}) {{ alike }} then {{ name }} else '{{ rare }}' end
                as {{ name }},
        {% endfor %}
        first_serp_id
    from {{ ref('fct_search') }}
    inner join filter_parts using (filters)
),

sums as (
    select
        {% for metric in search_totals if metric in table.columns %}
            {{ metric.aggregate }} as {{ identifier(metric.name) }},
        {% endfor %}
        search_date as metric_date, surface, filter_name, filter_value
    from {{ ref('fct_search') }}
    inner join used using (first_serp_id)
    group by search_date, surface, filter_name, filter_value
),

totals as (
    select sums.*, days.searches as surface_searches
    from sums
    inner join {{ ref('mart_search_daily') }} as days
        on sums.metric_date = days.metric_date and sums.surface = days.surface
)

select *, {{ ratios(table.columns) }} from totals
