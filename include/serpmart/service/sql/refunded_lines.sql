-- The money given back for each order line. A refund is shared among the lines that it names, by their revenue.
{% set alike = "event_key, refund_item_id, refund_line_id, refund_quantity, refund_amount" %}
with refunds as (
    select *, {{ order_key(settings) }} as order_key, {{ real_order_id(settings) }} is not null as names_order
    from {{ ref('fct_refund', first=first_refund, last=last_read) }}
),

lines as (
    select *, {{ order_key(settings) }} as order_key
    from {{ ref('fct_conversion', first=first_line, last=last_read) }}
),

-- Users can share an order_id, so a refund is of its own user's lines if there are any.
lines_of_order as (
    select
        lines.*,
        refunds.event_key as refund_key,
        unix_micros(refunds.occurred_at) as refund_us,
        refunds.item_id as refund_item_id,
        refunds.line_id as refund_line_id,
        refunds.revenue as refund_amount,
        abs(refunds.quantity) as refund_quantity,
        coalesce(refunds.item_id = lines.item_id, true) as is_its_item,
        coalesce(refunds.line_id = lines.line_id, false) as is_its_line,
        coalesce(refunds.user_id <> lines.user_id, false)
        and coalesce(bool_or(refunds.user_id = lines.user_id) over (partition by refunds.event_key), false)
            as is_of_another_user
    from refunds
    inner join lines on refunds.order_key = lines.order_key
    where
        (refunds.names_order or refunds.user_id = lines.user_id)
        and datediff(refunds.metric_date, lines.conversion_date) between 0 and {{ settings.definitions.refund_days }}
),

-- In the same way, it is of the line with its line_id if there is one.
named_lines as (
    select *, bool_or(is_its_line) over (partition by refund_key) as names_a_line
    from lines_of_order
    where is_its_item and not is_of_another_user
),

compared as (
    select
        *,
        refund_us - lag(refund_us) over alike as since_us,
        row_number() over alike as copy_number,
        count(refund_item_id) over same_refund as item_lines,
        sum(quantity) over same_refund as bought_quantity,
        sum(revenue) over same_refund as paid
    from named_lines
    where revenue > 0 and (is_its_line or not names_a_line)
    window
        alike as (partition by {{ alike }} order by refund_us, refund_key),
        same_refund as (partition by refund_key)
),

-- An equal refund within an hour was sent again. But an item on several lines can have one for each, at one time.
spaced as (
    select *, row_number() over (partition by {{ alike }} order by refund_us, refund_key) as refund_number
    from compared
    where since_us is null or since_us > {{ HOUR }} or (since_us <= {{ SECOND }} and copy_number <= item_lines)
),

-- A later one was sent again if it would return more units than were bought, and more money than was paid.
kept as (
    select * from spaced
    where
        refund_number = 1 or round(refund_number * refund_amount - paid, 9) <= 0
        or coalesce(round(refund_number * refund_quantity - bought_quantity, 9) <= 0, true)
),

shares as (
    select
        event_key, metric_date, surface, is_counted, revenue,
        case
            when refund_amount is not null then refund_amount / sum(revenue) over same_refund
            -- A refund with no amount that could be of several users' orders has no known value.
            when min(user_id) over same_refund <> max(user_id) over same_refund then 0
            else coalesce({{ divide("refund_quantity", "sum(coalesce(quantity, 1)) over same_refund") }}, 1)
        end as share
    from kept
    window same_refund as (partition by refund_key)
)

-- No line gives back more than its revenue.
select metric_date, surface, is_counted, revenue * least(sum(share), 1) as amount
from shares
group by event_key, metric_date, surface, is_counted, revenue
