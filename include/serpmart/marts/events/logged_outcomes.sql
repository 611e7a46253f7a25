-- The counted clicks, actions and conversions, with the item that each event names.
{% set event = "search_date, surface, serp_id, first_serp_id, position, occurred_at, event_id, event_key" %}
select {{ event }}, item_id, kind, is_shown, cast(null as double) as revenue
from {{ ref('fct_interaction') }}
where is_counted
union all
select {{ event }}, shown_item_id as item_id, 'conversion' as kind, shown_item_id is null as is_shown, revenue
from {{ ref('fct_conversion') }}
where is_counted
