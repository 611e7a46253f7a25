with totals as (
    select
        days.metric_date,
        days.surface,
        actions.type as action_type,
        count(*) as actions,
        nullif(count(distinct searches.acting_user_id), 0) as action_users,
        count(distinct searches.first_serp_id) as action_searches,
        days.searches
    from {{ ref('fct_interaction') }} as actions
    inner join {{ ref('fct_search') }} as searches on actions.first_serp_id = searches.first_serp_id
    inner join {{ ref('mart_search_daily') }} as days
        on searches.search_date = days.metric_date and searches.surface = days.surface
    where actions.kind = 'action' and actions.is_counted
    group by days.metric_date, days.surface, actions.type, days.searches
)

select *, {{ ratios(table.columns) }} from totals
