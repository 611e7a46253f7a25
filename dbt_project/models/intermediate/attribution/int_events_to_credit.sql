{{ config(materialized='view') }}

{% set columns %}
    local_day, at_us, event_key, event_id, type, kind, kind_order, user_id, search_id, item_id, parent_item_id,
    position, dwell_ms, order_id, order_key, line_id, quantity, revenue, currency
{% endset %}

select {{ columns }} from {{ ref('int_events') }}
union all
select distinct {{ columns }} from {{ ref('int_earlier_touches') }}
where not {{ is_built('local_day') }}
