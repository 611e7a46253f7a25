{{ config(materialized='table') }}
-- The largest problems of each kind. `size` is in searches, which is enough to choose the candidates.
with queries as (
    select * from {{ ref('work_queries') }} inner join {{ ref('work_surfaces') }} using (surface)
),

problems as (
    select *, 'zero_hit' as problem, zero_hit_searches as size, cast(null as string) as item_to_promote
    from queries
    where zero_hit_searches > 0
    union all
    select *, 'no_click' as problem, found_searches - clicked_searches / usual_ctr as size, null as item_to_promote
    from queries
    where
        clicked_searches < found_searches * usual_ctr / 2
        and 2 * (sqrt(found_searches * usual_ctr) - sqrt(clicked_searches + 1)) >= {{ standard_errors }}
    {% if has_judgments %}
        union all
        select queries.*, 'bad_order' as problem, lift * item_views / usual_clicks as size, item_id as item_to_promote
        from queries
        inner join {{ ref('work_bad_orders') }} as orders
            on queries.surface = orders.surface and queries.query = orders.query
        where item_views > 0
    {% endif %}
),

ranked as (
    select *, row_number() over (partition by surface, problem order by round(size, 6) desc, query asc) as size_place
    from problems
)

select * from ranked
where size_place <= 5 * {{ most_queries }}
