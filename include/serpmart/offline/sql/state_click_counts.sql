with clicked as (
    select
        queries.search_date,
        queries.surface,
        queries.query,
        events.item_id,
        events."position",
        count(distinct events.serp_id) as clicks
    from {{ ref('counted_events') }} as events
    inner join {{ ref('click_model_pages') }} as pages using (serp_id)
    inner join {{ ref('click_model_queries') }} as queries on pages.query_no = queries.query_no
    anti join {{ ref('promoted_impressions') }} as promoted
        on events.serp_id = promoted.serp_id and events."position" = promoted."position"
    where events.kind = 'click' and events.is_shown
    group by queries.search_date, queries.surface, queries.query, events.item_id, events."position"
),

days_with_clicks as (
    select metric_date as search_date, surface from {{ ref('mart_search_daily') }}
    where clicked_impressions is not null
)

select
    shown.search_date as metric_date,
    shown.surface,
    shown.query,
    shown.item_id,
    shown."position",
    shown.impressions,
    coalesce(clicked.clicks, 0) as clicks
from {{ ref('shown_query_positions') }} as shown
inner join days_with_clicks using (search_date, surface)
left join clicked using (search_date, surface, query, item_id, "position")
