-- `taken` is how many of a level's items are among the least seen item_percent of all items.
with points as (
    select
        *,
        greatest(0, least(items, population * item_percent / 100e0 - (population - above - items))) as taken
    from {{ ref('exposure_levels') }}
    cross join range(0, 101) as percents (item_percent)
    where total > 0
)

select
    metric_date,
    surface,
    item_percent,
    sum(level * taken) filter (where measure = 'impressions')
    / max(total) filter (where measure = 'impressions') as cumulative_impression_share,
    sum(level * taken) filter (where measure = 'views')
    / max(total) filter (where measure = 'views') as cumulative_view_share
from points
group by metric_date, surface, item_percent
