{{ config(materialized='view') }}

{% set alike = 'type, order_id, item_id, line_id, quantity, revenue' %}
{# Alike lines within one second of each other are separate lines of one order. #}
{% set earlier = 'order by at_us range between ' ~ limit('order_repeat') ~ ' preceding and 1000001 preceding' %}

with order_lines as (
    select * from {{ ref('stg_order_lines') }}
),

repeated_orders as (
    select order_id
    from order_lines
    group by order_id
    having max(at_us) - min(at_us) > 1000000
),

counted as (
    select
        row_id,
        at_us,
        user_id,
        count(*) over (partition by {{ alike }} {{ earlier }}) as earlier_lines,
        count(user_id) over (partition by {{ alike }} {{ earlier }}) as of_any_account,
        count(user_id) over (partition by {{ alike }}, user_id {{ earlier }}) as of_this_account
    from order_lines
    where order_id in (select repeated_orders.order_id from repeated_orders)
)

-- Two accounts can have the same order id, so another account's line is not this one.
select
    {{ as_date(day_of('at_us')) }} as built_date,
    {{ day_of('at_us') }} as local_day,
    row_id
from counted
where
    {{ near_built('at_us') }}
    and earlier_lines > case when user_id is null then 0 else of_any_account - of_this_account end
