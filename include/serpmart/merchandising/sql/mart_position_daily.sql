with shown as (
    select * from {{ ref('shown_positions') }}
),

clicked as (
    select search_date, surface, position, count(*) as clicked_impressions
    from (select distinct search_date, surface, serp_id, position from {{ ref('clicked_slots') }}) as slots
    group by search_date, surface, position
),

events as (
    select
        search_date,
        surface,
        position,
        count(case when kind = 'click' then 1 end) as clicks,
        count(case when kind = 'action' then 1 end) as actions,
        count(case when kind = 'conversion' then 1 end) as conversions,
        sum(revenue) as revenue
    from {{ ref('counted_events') }}
    group by search_date, surface, position
),

sums as (
    select *
    from shown
    full join clicked using (search_date, surface, position)
    full join events using (search_date, surface, position)
),

-- A sum is NULL where the day and surface's logs do not have it.
totals as (
    select
        known.metric_date,
        known.surface,
        sums.position,
        case when known.impressions is not null then coalesce(sums.impressions, 0) end as impressions,
        case when known.viewed_impressions is not null then coalesce(sums.viewed_impressions, 0) end
            as viewed_impressions,
        case when known.clicked_impressions is not null then coalesce(sums.clicked_impressions, 0) end
            as clicked_impressions,
        case when known.item_views is not null then coalesce(sums.clicks, 0) end as clicks,
        case when known.actions is not null then coalesce(sums.actions, 0) end as actions,
        case when known.conversions is not null then coalesce(sums.conversions, 0) end as conversions,
        case when known.revenue is not null then coalesce(sums.revenue, 0) end as revenue
    from sums
    inner join {{ ref('known_by_position') }} as known
        on sums.search_date = known.metric_date and sums.surface = known.surface
    where known.has_keys and sums.position is not null
)

select *, {{ ratios(table.columns) }} from totals
