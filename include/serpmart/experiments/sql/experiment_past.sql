-- What each user did from `first` to `last`, on every surface. CUPED uses it.
with searched as (
    select
        {% for total in totals %}
            cast({{ total.aggregate }} as double) as {{ total.name }}_before,
        {% endfor %}
        user_id
    from {{ ref('fct_search', first=first, last=last) }}
    where user_id is not null
    group by user_id
),

bought as (
    select
        user_id,
        cast(count(*) as double) as all_conversions_before,
        cast(count(distinct {{ order_key(settings) }}) as double) as all_orders_before,
        cast(sum(revenue) as double) as all_revenue_before
    from {{ ref('fct_conversion', first=first - run.credit_days, last=last) }}
    where
        user_id is not null
        and greatest(metric_date, conversion_date) between {{ literal(first) }} and {{ literal(last) }}
    group by user_id
)

select * from searched full join bought using (user_id)
