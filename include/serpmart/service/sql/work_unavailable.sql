{{ config(materialized='table') }}
-- The judged items that must not be promoted. They were blocked on the last day, were shown while blocked, or are not
-- on sale at the end of the last day. A product has no stock if none of its variants has any.
{% set stock_columns = [
    "availability", "available", "in_stock", "stock", "stock_status", "inventory", "在庫", "在庫数"
] %}
with live as (
    select
        item_id,
        parent_item_id,
        coalesce(
            {% for name in stock_columns %}
                {% set cell = "attributes[" ~ literal(name) ~ "]" %}
                try_cast({{ cell }} as double) <= 0
                or replace(replace(lower({{ cell }}), ' ', ''), '_', '') in (
                    'false', 'no', 'outofstock', 'soldout', 'discontinued',
                    'なし', '在庫なし', '在庫切れ', '売り切れ', '品切れ'
                )
                or
            {% endfor %}
            false, false
        ) as is_out
    from last_day_ref_items
    where valid_to_us >= {{ day_end(last, settings.zone) }}
),

variants as (
    select parent_item_id as item_id, bool_and(is_out) as are_out from live
    group by parent_item_id
),

blocked as (
    select item_id, true as is_blocked from last_day_ref_blocked_items
    union distinct
    select item_id, true as is_blocked from {{ ref('mart_blocked_item_daily', first=first, last=last) }}
)

select item_id
from (select distinct item_id from {{ ref('mart_click_judgments') }}) as judged
left join live using (item_id)
left join variants using (item_id)
left join blocked using (item_id)
cross join (select count(*) > 0 as has_catalogue from last_day_ref_items) as catalogue
where is_blocked or is_out or are_out or (has_catalogue and is_out is null and are_out is null)
