{{ config(materialized='table') }}
-- mart_search_daily, once for item_id and once for position, with NULL for each sum that can't be split by that key.
-- A kind of event that never has the key would otherwise count as 0 for every value of it.
{% set kinds = {"item_views": "click", "actions": "action", "conversions": "conversion", "revenue": "conversion"} %}
with event_keys as (
    select
        search_date,
        surface,
        split_by,
        {% for name, kind in kinds.items() %}
            bool_or(case split_by when 'item_id' then has_item else has_position end)
            filter (where kind = '{{ kind }}') as has_{{ name }}{% if not loop.last %},{% endif %}
        {% endfor %}
    from (
        select distinct
            search_date, surface, kind, item_id is not null as has_item, position is not null as has_position
        from {{ ref('counted_events') }}
    ) as events
    cross join (values ('item_id'), ('position')) as splits (split_by)
    group by search_date, surface, split_by
),

days as (
    select
        days.*,
        split_by,
        unknown.surface is null as has_items,
        unknown.surface is null or split_by = 'position' as has_keys
    from {{ ref('mart_search_daily') }} as days
    left join {{ ref('unknown_items') }} as unknown
        on days.metric_date = unknown.search_date and days.surface = unknown.surface
    cross join (values ('item_id'), ('position')) as splits (split_by)
)

select
    days.split_by,
    days.metric_date,
    days.surface,
    searches,
    has_keys,
    {% for name in kinds %}
        case when has_items and coalesce(has_{{ name }}, true) then {{ name }} end as {{ name }},
    {% endfor %}
    case when has_keys then impressions end as impressions,
    case when has_keys then viewed_impressions end as viewed_impressions,
    case when coalesce(has_item_views, true) then clicked_impressions end as clicked_impressions
from days
left join event_keys
    on
        days.metric_date = event_keys.search_date and days.surface = event_keys.surface
        and days.split_by = event_keys.split_by
