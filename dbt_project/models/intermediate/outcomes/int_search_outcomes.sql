{{ config(materialized='view') }}

{% set is_on_item = "kind = 'click' and is_shown" %}

with first_lines as (
    select first_serp_id
    from (
        select
            first_serp_id,
            row_number() over (
                partition by search_day, surface, user_id, coalesce(order_key, event_id, cast(event_key as string))
                order by at_us, event_key
            ) as line_number
        from {{ ref('int_placed_events') }}
        where is_counted and kind = 'conversion' and {{ is_built('search_day') }}
    ) as order_lines
    where line_number = 1
),

orders as (
    select
        first_serp_id,
        count(*) as orders
    from first_lines
    group by first_serp_id
),

deep_clicks as (
    select
        first_serp_id,
        count(distinct position) as positions
    from {{ ref('int_placed_events') }}
    where is_counted and {{ is_on_item }} and position >= 62
    group by first_serp_id
),

outcomes as (
    select
        {{ as_date('search_day') }} as built_date,
        first_serp_id,
        min(user_id) as user_id,
        count(*) filter (where kind = 'click') as clicks,
        min(at_us) filter (where kind = 'click') as first_click_us,
        -- Counting bits is far cheaper than counting distinct values, and serves all but the deepest positions.
        bit_or(case when {{ is_on_item }} and position < 62 then cast(1 as bigint) << position else 0 end) as clicked,
        count(dwell_ms) as dwell_clicks,
        count(*) filter (where dwell_ms * 1000 >= {{ limit('satisfied') }}) as sat_clicks,
        sum(dwell_ms) / 1000 as dwell_seconds,
        count(*) filter (where is_short_click) as short_clicks,
        count(*) filter (where kind = 'action') as actions,
        count(*) filter (where kind = 'conversion') as conversions,
        sum(revenue) filter (where kind = 'conversion') as revenue
    from {{ ref('int_placed_events') }}
    where is_counted and kind in ('click', 'action', 'conversion', 'refine') and {{ is_built('search_day') }}
    group by search_day, first_serp_id
)

select
    {% for column in [
        'built_date', 'first_serp_id', 'user_id', 'clicks', 'first_click_us', 'dwell_clicks', 'sat_clicks',
        'dwell_seconds', 'short_clicks', 'actions', 'conversions', 'revenue',
    ] -%}
        outcomes.{{ column }},
    {% endfor -%}
    bit_count(outcomes.clicked) + coalesce(deep_clicks.positions, 0) as clicked_impressions,
    orders.orders
from outcomes
left join deep_clicks on outcomes.first_serp_id = deep_clicks.first_serp_id
left join orders on outcomes.first_serp_id = orders.first_serp_id
