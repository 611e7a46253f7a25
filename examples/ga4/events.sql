-- Google Analytics 4's BigQuery export: one event for each item clicked, added, bought or refunded.
-- They name no search, so serpmart credits them by user, item and time.
with events as (
    select
        event_name,
        row_json as event,
        from_json(row_json -> 'event_params', '[{"key": "varchar", "value": "json"}]') as params,
        -- The refund of a whole order has no items.
        coalesce(nullif(from_json(row_json -> 'items', '["json"]'), []), [null]) as items
    from delivery
    where event_name in ('select_item', 'add_to_cart', 'purchase', 'refund')
),

lines as (
    select
        event_name,
        event,
        [p.value ->> 'int_value' for p in params if p.key = 'ga_session_id'][1] as session_id,
        nullif(event ->> '$.ecommerce.transaction_id', '(not set)') as order_id,
        unnest(items) as item,
        generate_subscripts(items, 1) as line
    from events
)

select
    event ->> 'event_timestamp' as occurred_at,
    event_name as type,
    -- A reloaded confirmation page sends its purchase again.
    case when event_name = 'purchase' then order_id || '/' || line end as event_id,
    event ->> 'user_id' as user_id,
    event ->> 'user_pseudo_id' as client_id,
    (event ->> 'user_pseudo_id') || '.' || session_id as session_id,
    nullif(item ->> 'item_id', '(not set)') as item_id,
    order_id,
    item ->> 'quantity' as quantity,
    case
        when item is null and event_name = 'purchase' then event ->> '$.ecommerce.purchase_revenue'
        when item is null and event_name = 'refund' then event ->> '$.ecommerce.refund_value'
        when event_name = 'purchase' then item ->> 'item_revenue'
        when event_name = 'refund' then item ->> 'item_refund'
    end as revenue
from lines
-- Not the clicks in other lists, such as recommendations.
where
    event_name <> 'select_item'
    or regexp_matches(concat(item ->> 'item_list_id', item ->> 'item_list_name'), '(?i)search|検索|^(\(not set\))*$')
