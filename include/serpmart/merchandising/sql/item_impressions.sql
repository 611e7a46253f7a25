-- Counted impressions by day, surface and item.
with shown as (
    select * from {{ ref('shown_items') }}
    where impressions > 0
)

select * from shown full join {{ ref('shown_viewed_items') }} using (search_date, surface, item_id)
