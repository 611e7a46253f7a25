-- One event for each product clicked, added, bought or refunded.
-- They name no search, so serpmart credits them by user, item and time.
with typed as (
    select
        *,
        case event
            when 'product clicked' then 'click'
            when 'product added' then 'add_to_cart'
            when 'product added to wishlist' then 'bookmark'
            when 'product shared' then 'share'
            when 'product list filtered' then 'filter'
            when 'order completed' then 'purchase'
            when 'order refunded' then 'refund'
        end as type,
        type in ('purchase', 'refund') as is_order,
        -- The refund of a whole order has no products.
        case when is_order then coalesce(nullif(products, []), [null]) else [properties] end as lines
    from _calls
),

split as (
    select *, unnest(lines) as product, generate_subscripts(lines, 1) as line
    from typed
    -- Not the clicks in other lists, such as recommendations.
    where type <> 'click' or (type = 'click' and (is_of_results or (properties ->> 'list_id') is null))
)

select
    logged_at as occurred_at,
    type,
    message_id || '/' || line as event_id,
    user_id,
    client_id,
    coalesce(product ->> 'product_id', product ->> 'sku') as item_id,
    case when type = 'click' then product ->> 'position' end as position,
    case when is_order then properties ->> 'order_id' end as order_id,
    -- Two sizes of one product are two lines.
    case when type = 'purchase' then line end as line_id,
    product ->> 'quantity' as quantity,
    case
        when not is_order then null
        when product is null then coalesce(properties ->> 'revenue', properties ->> 'total')
        when coalesce(product ->> 'quantity', '1') = '1' then product ->> 'price'
        -- `price` is for one unit. If it is not a number, the row is rejected.
        when (product ->> 'price') is not null then coalesce(
            try(cast(product ->> 'price' as decimal(18, 4)) * cast(product ->> 'quantity' as decimal(12, 3)))::varchar,
            'not a number'
        )
    end as revenue,
    properties ->> 'currency' as currency
from split
