-- Google Analytics 4's BigQuery export: one event for each item clicked, added, bought or refunded.
-- They name no search, so serpmart credits them by user, item and time.
with events as (
    select
        event_name,
        row_json as event,
        -- A parameter may be in any of the typed fields: the search term 501 is a number.
        [
            {'key': p.key, 'value': coalesce(
                nullif(p.value ->> 'string_value', ''),
                p.value ->> 'int_value',
                regexp_replace(coalesce(p.value ->> 'double_value', p.value ->> 'float_value'), '\.0$', '')
            )}
            for p in from_json(row_json -> 'event_params', '[{"key": "varchar", "value": "json"}]')
        ] as params,
        try_cast(row_json ->> 'event_timestamp' as bigint) as batch_us,
        -- The events of a batch share a timestamp. A microsecond for each keeps their order.
        batch_us + coalesce(try_cast(row_json ->> 'batch_event_index' as bigint), 0) as at_us,
        -- The refund of a whole order has no items.
        coalesce(nullif(from_json(row_json -> 'items', '["json"]'), []), [null]) as items
    from delivery
    where event_name in ('select_item', 'add_to_cart', 'purchase', 'refund')
),

lines as (
    select
        event_name,
        event,
        at_us,
        [p.value for p in params if p.key = 'currency'][1] as currency,
        [p.value for p in params if p.key = 'ga_session_id'][1] as session_id,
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
    event ->> 'user_pseudo_id' as client_id,
    (event ->> 'user_pseudo_id') || '.' || session_id as session_id,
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
