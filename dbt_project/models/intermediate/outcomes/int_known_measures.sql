{{ config(materialized='view') }}

with credited as (
    select
        search_day,
        surface,
        {% for kind in ['click', 'action', 'conversion'] -%}
            bool_or(kind = '{{ kind }}') as has_{{ kind }},
        {% endfor -%}
        bool_or({{ has_seconds('at_us') }}) filter (where kind = 'click') as has_seconds,
        count(*) filter (where kind = 'click' and could_be_listed) as item_clicks,
        count(*) filter (where kind = 'click' and could_be_listed and is_shown) as listed_clicks,
        bool_or(is_counted and dwell_ms is not null) as has_dwell,
        bool_or(kind = 'conversion' and revenue is not null) as has_revenue
    from {{ ref('int_placed_events') }}
    where serp_id is not null
    group by search_day, surface
),

surfaces as (
    select
        local_day as search_day,
        surface,
        bool_or({{ has_seconds('at_us') }}) as has_seconds
    from {{ ref('int_placed_pages') }}
    where {{ is_built('local_day') }}
    group by local_day, surface
),

-- An event shows that its kind is logged, on its own day and on the next.
logged as (
    select
        {% for kind in ['click', 'action', 'conversion'] -%}
            bool_or(kind = '{{ kind }}') as has_{{ kind }},
        {% endfor -%}
        search_day
    from (
        select
            kind,
            explode({{ array_of(['local_day', 'local_day + 1']) }}) as search_day
        from {{ ref('int_logged_kinds') }}
    ) as kinds
    group by search_day
)

select
    {{ as_date('surfaces.search_day') }} as built_date,
    surfaces.search_day,
    surfaces.surface,
    {% for kind in ['click', 'action', 'conversion'] -%}
        coalesce(
            surfaces.search_day >= {{ var('kinds_known_from')[kind] }}
            or logged.has_{{ kind }}
            or bool_or(credited.has_{{ kind }}) over same_day,
            false
        ) as knows_{{ kind }}s,
    {% endfor -%}
    coalesce(credited.has_dwell, false) as knows_dwell,
    surfaces.has_seconds or coalesce(credited.has_seconds, true) as knows_seconds,
    -- Where clicked items are almost never in their lists, the two logs use different item ids.
    coalesce(credited.item_clicks < 5 or credited.listed_clicks * 10 > credited.item_clicks, true) as knows_items,
    coalesce(bool_or(credited.has_conversion) over same_day, false)
    and not bool_or(credited.has_revenue) over same_day as lacks_revenue
from surfaces
left join logged on surfaces.search_day = logged.search_day
left join credited on surfaces.search_day = credited.search_day and surfaces.surface = credited.surface
window same_day as (partition by surfaces.search_day)
