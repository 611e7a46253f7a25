with clicked as (
    select distinct serp_id, position, true as is_clicked
    from {{ ref('clicked_slots') }}
    where serp_id in (select serp_id from {{ ref('blocked_impressions') }})
),

shown as (
    select *, min(served_us) over (partition by search_date, surface, item_id) as first_us
    from {{ ref('blocked_impressions') }}
    left join clicked using (serp_id, position)
)

select
    search_date as metric_date,
    shown.surface,
    item_id,
    min(reason) as reason,
    timestamp_micros(min(served_us)) as first_shown_at,
    timestamp_micros(max(served_us)) as last_shown_at,
    min(case when served_us = first_us then query end) as first_query,
    min(position) as top_position,
    count(*) filter (where is_counted) as ng_impressions,
    count(distinct first_serp_id) filter (where is_counted) as ng_searches,
    case when count(known.item_views) > 0 then count(*) filter (where is_counted and is_clicked) end as ng_clicks,
    count(*) filter (where not is_counted) as uncounted_ng_impressions
from shown
left join {{ ref('known_by_item_id') }} as known
    on shown.search_date = known.metric_date and shown.surface = known.surface
group by search_date, shown.surface, item_id
