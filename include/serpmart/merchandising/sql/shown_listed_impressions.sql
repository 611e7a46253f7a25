{{ config(materialized='stored', columns={
    'search_date': 'date', 'surface': 'string', 'serp_id': 'bigint', 'position': 'int', 'item_id': 'string',
    'is_counted': 'boolean'
}) }}
-- The impressions, counted or not, of items that are on the blocklist at any time.
{% set is_listed = 'item_id in (select item_id from ' ~ ref('ref_blocked_items') ~ ')' %}
select search_date, surface, serp_id, position, item_id, is_counted
from {{ ref('fct_impression') }}
-- Most days show no listed item, and then the impressions are not read.
where {{ is_listed if has_rows(ref('shown_items') ~ ' where ' ~ is_listed) else 'false' }}
