{% set definitions = {
    "searches": ("clicked_searches", "searches"),
    "found_searches": ("clicked_searches", "searches - zero_hit_searches"),
    "pages": ("clicked_pages", "searches + pagings"),
    "requests": ("clicked_requests", "requests"),
    "sessions": ("clicked_sessions", "sessions"),
    "clicks_per_search": ("item_views", "searches"),
    "impressions": ("clicked_impressions", "impressions"),
} %}
with clicked_serps as (
    select distinct metric_date, surface, serp_id, is_counted from {{ ref('fct_interaction') }}
    where kind = 'click' and serp_id is not null
),

clicked as (
    select metric_date, surface, count(*) as requests, count(case when is_counted then 1 end) as pages
    from clicked_serps
    group by metric_date, surface
),

served as (
    select search_date as metric_date, surface, count(*) as requests from {{ ref('fct_serp') }}
    group by search_date, surface
),

totals as (
    select
        metric_date, surface, searches, zero_hit_searches, pagings, sessions, impressions, served.requests,
        clicked_searches, clicked_sessions, clicked_impressions, item_views,
        case when clicked_searches is not null then coalesce(clicked.pages, 0) end as clicked_pages,
        case when clicked_searches is not null then coalesce(clicked.requests, 0) end as clicked_requests
    from {{ ref('mart_search_daily') }}
    inner join served using (metric_date, surface)
    left join clicked using (metric_date, surface)
),

stacked as (
    {% for name, (above, below) in definitions.items() %}
        select metric_date, surface, '{{ name }}' as definition, {{ above }} as numerator, {{ below }} as denominator
        from totals
        {% if not loop.last %}union all{% endif %}
    {% endfor %}
)

select *, {{ divide('numerator', 'denominator') }} as value from stacked
where numerator is not null and denominator is not null
