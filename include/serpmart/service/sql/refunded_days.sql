{{ config(materialized='table') }}
-- The refunds of each day and surface: computed again from `first` to `last` and on the changed days, else as stored.
with refunded as (
    select metric_date, surface, sum(amount) as amount
    from {{ ref('refunded_lines') }}
    where is_counted
    group by metric_date, surface
)

select
    metric_date,
    surface,
    case
        when metric_date between {{ literal(first) }} and {{ literal(last) }} or {{ is_in("metric_date", days) }}
            then refunded.amount
        else stored.refunds
    end as amount
from {{ ref('mart_search_daily') }} as stored
left join refunded using (metric_date, surface)
