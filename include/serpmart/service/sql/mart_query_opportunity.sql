{# A query's rates are moved towards its surface's, with the weight of this many searches and clicks. #}
{% set prior_searches, prior_clicks = 10, 100 %}
-- A fixed query is expected to do as its model does: its rewrite if it finds nothing, and otherwise itself.
with problems as (
    select *, coalesce(case when problem = 'zero_hit' then rewrite end, query) as model_query
    from {{ ref('work_problems') }}
    left join {{ ref('work_rewrites') }} using (surface, query)
),

modelled as (
    select
        problems.*,
        coalesce(model.found_searches, 0) + {{ prior_searches }} as model_searches,
        coalesce(model.clicked_searches, 0) as model_clicked,
        coalesce(model.item_views, 0) as model_views,
        coalesce(model.revenue, 0) as model_revenue
    from problems
    left join {{ ref('work_queries') }} as model
        on problems.surface = model.surface and problems.model_query = model.query
),

rates as (
    select
        *,
        (model_views + {{ prior_searches }} * usual_clicks) / model_searches as model_clicks,
        nullif((model_clicked + {{ prior_searches }} * usual_ctr) / model_searches, 0) as model_ctr,
        (model_revenue + {{ prior_clicks }} * usual_click_value) / (model_views + {{ prior_clicks }}) as click_value
    from modelled
),

-- The clicks that users get today by rewriting a query themselves are not a gain.
gains as (
    select
        *,
        case problem
            when 'zero_hit'
                then greatest(zero_hit_searches - coalesce(rewrite_clicked_searches, 0) / model_ctr, 0) * model_clicks
            else size * usual_clicks
        end as clicks
    from rates
),

problems_in_order as (
    select
        *,
        row_number() over (partition by surface, query order by round(clicks, 6) desc nulls last, problem asc) as place
    from gains
    where coalesce(round(clicks, 6) > 0, true)
),

ranked as (
    select
        *,
        {{ literal(last) }} as metric_date,
        {{ literal(first) }} as first_date,
        clicks / {{ day_count }} as daily_click_gain,
        clicks * click_value / {{ day_count }} as daily_revenue_gain,
        row_number() over (
            partition by surface
            order by
                round(clicks * click_value, 6) desc nulls last, round(clicks, 6) desc nulls last,
                zero_hit_searches desc nulls last, query asc
        ) as priority
    from problems_in_order
    where place = 1
)

select * from ranked
where priority <= {{ most_queries }}
