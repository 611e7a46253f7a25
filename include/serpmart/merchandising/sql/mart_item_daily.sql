with shown as (
    select search_date, surface, item_id, impressions, position_sum
    from {{ ref('shown_items') }}
    where impressions > 0
),

clicked as (
    select search_date, surface, item_id, count(*) as clicked_impressions
    from {{ ref('clicked_slots') }}
    group by search_date, surface, item_id
),

events as (
    select
        search_date,
        surface,
        item_id,
        count(case when kind = 'click' then 1 end) as clicks,
        count(case when kind = 'action' then 1 end) as actions,
        count(case when kind = 'conversion' then 1 end) as conversions,
        sum(revenue) as revenue
    from {{ ref('counted_events') }}
    group by search_date, surface, item_id
),

sums as (
    select *
    from shown
    full join {{ ref('shown_viewed_items') }} using (search_date, surface, item_id)
    full join clicked using (search_date, surface, item_id)
    full join events using (search_date, surface, item_id)
),

-- A sum is NULL where the day and surface's logs do not have it.
totals as (
    select
        known.metric_date,
        known.surface,
        sums.item_id,
        case when known.impressions is not null then coalesce(sums.impressions, 0) end as impressions,
        case when known.impressions is not null then coalesce(sums.position_sum, 0) end as position_sum,
        case when known.viewed_impressions is not null then coalesce(sums.viewed_impressions, 0) end
            as viewed_impressions,
        case when known.clicked_impressions is not null then coalesce(sums.clicked_impressions, 0) end
            as clicked_impressions,
        case when known.item_views is not null then coalesce(sums.clicks, 0) end as clicks,
        case when known.actions is not null then coalesce(sums.actions, 0) end as actions,
        case when known.conversions is not null then coalesce(sums.conversions, 0) end as conversions,
        case when known.revenue is not null then coalesce(sums.revenue, 0) end as revenue
    from sums
    inner join {{ ref('known_by_item_id') }} as known
        on sums.search_date = known.metric_date and sums.surface = known.surface
    where known.has_keys and sums.item_id is not null
)

select *, {{ ratios(table.columns) }} from totals
