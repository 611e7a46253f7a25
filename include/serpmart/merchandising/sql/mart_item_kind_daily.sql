with promoted as (
    select search_date, surface, item_kind, count(*) as impressions
    from {{ ref('promoted_impressions') }}
    group by search_date, surface, item_kind
),

days as (
    select known.*, promoted_days.promoted
    from {{ ref('known_by_position') }} as known
    inner join (
        select search_date, surface, sum(impressions) as promoted from promoted
        group by search_date, surface
    ) as promoted_days on known.metric_date = promoted_days.search_date and known.surface = promoted_days.surface
),

shown as (
    select * from promoted
    union all
    select metric_date as search_date, surface, 'organic' as item_kind, impressions - promoted as impressions from days
),

-- A page can show an item twice. A conversion then belongs to the place that was clicked.
placed_events as (
    select
        search_date, surface, serp_id, kind, is_shown, revenue,
        case
            when kind = 'click' then position
            else coalesce(
                min(case when kind = 'click' then position end) over (partition by serp_id, item_id), position
            )
        end as position
    from {{ ref('counted_events') }}
    semi join promoted using (search_date, surface)
    where kind in ('click', 'conversion') and position is not null
),

outcomes as (
    select
        search_date,
        surface,
        coalesce(item_kind, 'organic') as item_kind,
        count(distinct case when kind = 'click' and is_shown then concat(serp_id, '/', position) end)
            as clicked_impressions,
        count(case when kind = 'click' then 1 end) as clicks,
        count(case when kind = 'conversion' then 1 end) as conversions,
        sum(revenue) as revenue
    from placed_events
    left join {{ ref('promoted_impressions') }} using (search_date, surface, serp_id, position)
    group by search_date, surface, coalesce(item_kind, 'organic')
),

sums as (
    select * from shown left join outcomes using (search_date, surface, item_kind)
),

-- A sum is NULL where the day and surface's logs do not have it.
totals as (
    select
        {% for name in ("clicked_impressions", "clicks", "conversions", "revenue") %}
            case when days.{{ known_from[name] }} is not null then coalesce(sums.{{ name }}, 0) end as {{ name }},
        {% endfor %}
        days.metric_date,
        days.surface,
        sums.item_kind,
        sums.impressions,
        days.impressions as surface_impressions
    from sums
    inner join days on sums.search_date = days.metric_date and sums.surface = days.surface
)

select *, {{ ratios(table.columns) }} from totals
