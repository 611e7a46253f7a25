-- One event for each product of an ecommerce action: clicked, added, bought or refunded.
-- They name no search, so serpmart credits them by user, item and time.
with typed as (
    select
        *,
        case action ->> 'type'
            -- Not the clicks in other lists, such as recommendations.
            when 'list_click' then case when is_of_results is not false then 'click' end
            when 'add_to_cart' then 'add_to_cart'
            when 'transaction' then 'purchase'
            when 'refund' then 'refund'
        end as type,
        -- The refund of a whole order has no products.
        coalesce(nullif(products, []), [null]) as lines
    from _events
),

split as (
    select *, unnest(lines) as product, generate_subscripts(lines, 1) as line
    from typed
    where type is not null
)

select
    logged_at as occurred_at,
    type,
    event_id || '/' || line as event_id,
    user_id,
    client_id,
    session_id,
    product ->> 'id' as item_id,
    payment ->> 'transaction_id' as order_id,
    -- Two sizes of one product are two lines.
    case when type = 'purchase' then line end as line_id,
    try_cast(product ->> 'quantity' as int) as quantity,
    case
        when type not in ('purchase', 'refund') then null
        when product is null then try_cast(coalesce(payment ->> 'revenue', payment ->> 'refund_amount') as decimal(18, 2))
        -- `price` is for one unit.
        else try_cast(product ->> 'price' as decimal(18, 2)) * coalesce(quantity, 1)
    end as revenue,
    coalesce(product ->> 'currency', payment ->> 'currency') as currency
from split
