-- One event for each item clicked, added, bought or refunded.
-- They name no search, so serpmart credits them by user, item and time.
with events as (
    select
        *,
        -- The refund of a whole order has no items.
        coalesce(nullif(from_json(event -> 'items', '["json"]'), []), [null]) as items
    from _events
    where event_name in ('select_item', 'add_to_cart', 'purchase', 'refund')
),

lines as (
    select
        event_name,
        event,
        at_us,
        currency,
        visitor,
        session_id,
        nullif(event ->> '$.ecommerce.transaction_id', '(not set)') as order_id,
        unnest(items) as item,
        generate_subscripts(items, 1) as line
    from events
)

select
    at_us as occurred_at,
    event_name as type,
    -- A reloaded confirmation page sends its purchase again.
    case when event_name = 'purchase' then order_id || '/' || line end as event_id,
    event ->> 'user_id' as user_id,
    visitor as client_id,
    session_id,
    nullif(item ->> 'item_id', '(not set)') as item_id,
    order_id,
    -- Two sizes of one item are two lines.
    case when event_name in ('purchase', 'refund') then line end as line_id,
    item ->> 'quantity' as quantity,
    case
        when item is null and event_name = 'purchase' then event ->> '$.ecommerce.purchase_revenue'
        when item is null and event_name = 'refund' then event ->> '$.ecommerce.refund_value'
        when event_name = 'purchase' then item ->> 'item_revenue'
        when event_name = 'refund' then item ->> 'item_refund'
    end as revenue,
    currency
from lines
-- Not the clicks in other lists, such as recommendations.
where
    event_name <> 'select_item'
    or regexp_matches(concat(item ->> 'item_list_id', item ->> 'item_list_name'), '(?i)search|検索|^(\(not set\))*$')
