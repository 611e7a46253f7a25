with blocked as (
    select
        search_date as metric_date,
        surface,
        count(*) as ng_impressions,
        count(distinct first_serp_id) as ng_searches
    from {{ ref('blocked_impressions') }}
    where is_counted
    group by search_date, surface
),

-- Each item is weighted by the number of items below it, minus the number above it.
measure_ginis as (
    select
        metric_date,
        surface,
        measure,
        sum(cast(items * level as double) * (population - 2 * above - items))
        / nullif(max(1e0 * population * total), 0) as gini
    from {{ ref('exposure_levels') }}
    group by metric_date, surface, measure
),

ginis as (
    select
        metric_date,
        surface,
        max(gini) filter (where measure = 'views') as view_gini,
        max(gini) filter (where measure = 'impressions') as impression_gini
    from measure_ginis
    group by metric_date, surface
),

shown as (
    select
        metric_date,
        surface,
        sum(items) as shown_items,
        sum(items) filter (where is_live) as shown_live_items,
        sum(impressions * log_clicks) as log_clicks
    from {{ ref('exposure_item_groups') }}
    where impressions > 0
    group by metric_date, surface
),

searched as (
    select metric_date, surface, impressions from {{ ref('mart_search_daily') }}
),

blocklist as (
    select min(valid_from_us) as known_us from {{ ref('ref_inputs') }}
    where input = 'blocklist'
),

totals as (
    select
        known.metric_date,
        known.surface,
        searched.impressions,
        case when known.impressions is not null and known_us < end_us then coalesce(ng_impressions, 0) end
            as ng_impressions,
        case when known.impressions is not null and known_us < end_us then coalesce(ng_searches, 0) end as ng_searches,
        view_gini,
        impression_gini,
        live_items,
        case when known.impressions is not null then coalesce(shown_items, 0) end as shown_items,
        case when known.impressions + live_items is not null then coalesce(shown_live_items, 0) end as shown_live_items,
        case
            when days.clicks > 0 then known.impressions * log2(days.clicks + known_items) - coalesce(log_clicks, 0)
        end as novelty_bits
    from {{ ref('known_by_item_id') }} as known
    inner join searched using (metric_date, surface)
    left join blocked using (metric_date, surface)
    left join ginis using (metric_date, surface)
    left join shown using (metric_date, surface)
    left join {{ ref('exposure_day_totals') }} as days using (metric_date)
    inner join {{ ref('day_bounds') }} using (metric_date)
    cross join blocklist
)

select *, {{ ratios(table.columns) }} from totals
