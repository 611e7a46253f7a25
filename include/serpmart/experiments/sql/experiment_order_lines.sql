-- The run's order lines, of the orders that have a line from `first` to `last`.
with order_lines as (
    select
        metric_date as stored_on,
        -- A slow clock can put a purchase on the day before its search. No day may depend on a later one.
        greatest(metric_date, conversion_date) as metric_date,
        occurred_at,
        user_id,
        serp_id,
        revenue,
        {{ order_key(settings) }} as order_key
    from {{ ref('fct_conversion', first=run.start - run.credit_days, last=last) }}
)

select order_lines.*, coalesce(buyer.exposed_at <= occurred_at, false) as is_buyer_exposed
from order_lines
left join experiment_exposures as buyer on order_lines.user_id = buyer.user_id
where
    metric_date between {{ literal(run.start) }} and {{ literal(last) }}
    and order_key in (
        select order_key from order_lines as recent
        where metric_date >= {{ literal(first) }}
    )
