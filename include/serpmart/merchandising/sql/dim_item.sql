-- It reads the recent catalogue and blocklist, which are not in the lake.
{# Each column, and the catalogue's columns that can hold it. The first that has a value is used. #}
{% set named = {
    "title": ["title", "name", "item_name", "product_name", "商品名"],
    "url": ["url", "link", "商品url"],
    "image_url": ["image_url", "image_link", "image", "画像url"],
    "brand": ["brand"],
    "seller": ["seller"],
} %}
{% set stock_columns = [
    "availability", "available", "in_stock", "stock", "stock_status", "inventory", "在庫", "在庫数"
] %}
{% set described = ["title", "url", "image_url", "category", "brand", "seller", "price"] %}
with last_versions as (
    select item_id, max(valid_to_us) as valid_to_us from recent_ref_items
    group by item_id
),

listed as (
    select
        {% for column, names in named.items() %}
            coalesce(
                {% for name in names %}
                    attributes[{{ literal(name) }}],
                {% endfor %}
                null
            ) as {{ column }},
        {% endfor %}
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
        ) as is_out,
        item_id, parent_item_id, category, price, valid_to_us, indexed_us
    from recent_ref_items
    inner join last_versions using (item_id, valid_to_us)
    left join recent_ref_indexing using (item_id)
),

-- A product has no stock if none of its live variants has any.
variants as (
    select
        {% for column in described %}
            min({{ column }}) as {{ column }},
        {% endfor %}
        parent_item_id as item_id,
        bool_and(is_out) filter (where valid_to_us >= {{ end_us }}) as are_out,
        max(valid_to_us) as valid_to_us,
        max(indexed_us) as indexed_us
    from listed
    where parent_item_id is not null
    group by parent_item_id
),

blocked as (
    select item_id, min(reason) as blocked_reason, max(valid_to_us) as blocked_to_us
    from recent_ref_blocked_items
    where valid_to_us > {{ last_day_us }}
    group by item_id
),

items as (
    select
        {% for column in described %}
            coalesce(listed.{{ column }}, variants.{{ column }}) as {{ column }},
        {% endfor %}
        item_id, listed.parent_item_id, blocked_reason, blocked_to_us,
        (is_out and listed.valid_to_us >= {{ end_us }}) or are_out as is_out,
        greatest(listed.valid_to_us, variants.valid_to_us) as listed_to_us,
        greatest(listed.indexed_us, variants.indexed_us) as indexed_us
    from listed
    full join variants using (item_id)
    full join blocked using (item_id)
),

indexing as (
    select count(*) > 0 as is_known from recent_ref_indexing
)

select
    {% for column in ("url", "image_url") %}
        case when lower({{ column }}) like 'http://%' or lower({{ column }}) like 'https://%' then {{ column }} end
            as {{ column }},
    {% endfor %}
    item_id, parent_item_id, title, category, brand, seller, price, blocked_reason,
    case
        when blocked_to_us >= {{ end_us }} then 'blocked'
        when listed_to_us is null then 'not_in_catalogue'
        when listed_to_us < {{ end_us }} then 'removed'
        when is_out then 'out_of_stock'
        -- An index often holds only the product, and not its variants.
        when is_known and indexed_us is null and parent_item_id is null then 'not_indexed'
        else 'live'
    end as status,
    timestamp_micros(blocked_to_us) as last_blocked_at,
    timestamp_micros(case when listed_to_us < {{ end_us }} then listed_to_us end) as removed_at,
    timestamp_micros(indexed_us) as indexed_at
from items
cross join indexing
