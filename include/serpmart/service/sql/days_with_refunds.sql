-- mart_search_daily with its refunds. They are unknown before the first day that has or receives one.
with refund_days as (
    select metric_date from {{ ref('state_refund_day') }}
    union all
    select metric_date from {{ ref('refunded_days') }}
    where amount > 0
)

select
    {% for name in kept_columns %}
        days.{{ identifier(name) }},
    {% endfor %}
    days.revenue - coalesce(refunded.amount, 0) as net_revenue,
    case
        when days.revenue is not null and days.metric_date >= (select min(metric_date) from refund_days)
            then coalesce(refunded.amount, 0)
    end as refunds
from {{ ref('mart_search_daily') }} as days
inner join {{ ref('refunded_days') }} as refunded
    on days.metric_date = refunded.metric_date and days.surface = refunded.surface
