with totals as (
    select
        {% for metric in search_totals if metric in table.columns %}
            {{ metric.aggregate }} as {{ identifier(metric.name) }},
        {% endfor %}
        search_date as metric_date, surface, seed_item_id
    from {{ ref('fct_search') }}
    where seed_item_id is not null
    group by search_date, surface, seed_item_id
)

select *, {{ ratios(table.columns) }} from totals
