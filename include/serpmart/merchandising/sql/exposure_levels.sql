{{ config(materialized='table') }}
-- How many items had each number (level) of impressions, and of views. A Lorenz curve needs nothing more.
with measured as (
    select
        seen.metric_date,
        surface,
        live_items,
        measure,
        items,
        case measure when 'views' then seen.clicks else impressions end as level
    from {{ ref('exposure_item_groups') }} as seen
    inner join {{ ref('exposure_day_totals') }} as days on seen.metric_date = days.metric_date
    cross join (
        select 'impressions' as measure
        union all
        select 'views' as measure
    ) as measures
    where is_live or (live_items is null and (impressions > 0 or (measure = 'views' and seen.clicks > 0)))
),

levels as (
    select metric_date, surface, live_items, measure, level, sum(items) as items
    from measured
    group by metric_date, surface, live_items, measure, level
)

select
    *,
    coalesce(live_items, sum(items) over curve) as population,
    sum(items * level) over curve as total,
    -- The items at higher levels. Items that were never seen have no row, and add nothing to any sum.
    sum(items) over (partition by metric_date, surface, measure order by level desc) - items as above
from levels
window curve as (partition by metric_date, surface, measure)
