-- One event for each object clicked, added or bought. Views are left out: the responses say what was shown.
with typed as (
    select
        logged,
        case
            when (logged ->> 'eventType') = 'click' then if((logged ->> 'objectIDs') is null, 'filter', 'click')
            when (logged ->> 'eventSubtype') = 'addToCart' then 'add_to_cart'
            when (logged ->> 'eventSubtype') = 'purchase' then 'purchase'
            else 'conversion'
        end as type,
        coalesce(nullif(logged ->> '$.objectIDs[*]', []), [null]) as ids,
        from_json(logged -> 'objectData', '["json"]') as details,
        logged ->> '$.positions[*]' as places
    from _rows
    where (logged ->> 'eventType') in ('click', 'conversion')
),

split as (
    select *, unnest(ids) as item_id, generate_subscripts(ids, 1) as line
    from typed
)

select
    logged ->> 'timestamp' as occurred_at,
    type,
    logged ->> 'authenticatedUserToken' as user_id,
    logged ->> 'userToken' as client_id,
    -- The objects of one purchase may come from different searches.
    coalesce(details[line] ->> 'queryID', logged ->> 'queryID') as search_id,
    item_id,
    places[line] as position,
    -- Insights has no order id, so a purchase is known by its visitor and time.
    case when type = 'purchase' then md5(concat(logged ->> 'userToken', ' ', logged ->> 'timestamp')) end as order_id,
    case when type = 'purchase' then line end as line_id,
    try_cast(details[line] ->> 'quantity' as int) as quantity,
    -- `price` is for one unit, after any discount. Without prices, each object gets an equal part of `value`.
    case when type in ('purchase', 'conversion') then coalesce(
        try_cast(details[line] ->> 'price' as decimal(18, 4)) * coalesce(quantity, 1),
        try_cast(logged ->> 'value' as double) / len(ids)
    ) end as revenue,
    logged ->> 'currency' as currency
from split
