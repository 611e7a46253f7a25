{% set alike = 'type, order_key, item_id, line_id, quantity, revenue' %}
{# Alike lines within one second of each other are separate lines of one order. #}
{% set earlier = 'order by at_us range between ' ~ one_day() ~ ' preceding and 1000001 preceding' %}

with counted as (
    select
        row_id,
        local_day,
        user_id,
        count(*) over (partition by {{ alike }} {{ earlier }}) as earlier_lines,
        count(user_id) over (partition by {{ alike }} {{ earlier }}) as of_any_account,
        count(user_id) over (partition by {{ alike }}, user_id {{ earlier }}) as of_this_account
    from {{ ref('stg_events') }}
    where kind = 'conversion' and order_key is not null
)

-- Two accounts can have the same order id, so another account's line is not this one.
select
    row_id,
    local_day
from counted
where earlier_lines > case when user_id is null then 0 else of_any_account - of_this_account end
