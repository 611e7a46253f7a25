-- Revenue is as it was before any refund. days_with_refunds.sql adds the refunds.
with sums as (
    select
        {% for metric in search_totals %}
            sum({{ identifier(metric.name) }}) as {{ identifier(metric.name) }},
        {% endfor %}
        {% for metric in search_distincts if metric.is_per_query %}
            sum({{ metric.name }}) as {{ metric.name }},
        {% endfor %}
        metric_date,
        surface
    from {{ ref('query_totals') }}
    group by metric_date, surface
),

users as (
    select
        {% for metric in user_metrics %}
            {{ metric.count_marked("user_id") }} as {{ metric.name }},
        {% endfor %}
        metric_date,
        surface
    from {{ ref('state_user_day') }}
    group by metric_date, surface
),

total_revenues as (
    select metric_date, sum(revenue) as total_revenue from {{ ref('fct_conversion') }}
    group by metric_date
),

totals as (
    select days.*, null as refunds, revenue as net_revenue, coalesce(total_revenue, revenue) as total_revenue
    from (select * from sums inner join users using (metric_date, surface)) as days
    left join total_revenues on days.metric_date = total_revenues.metric_date
)

select *, {{ ratios(table.columns) }} from totals
