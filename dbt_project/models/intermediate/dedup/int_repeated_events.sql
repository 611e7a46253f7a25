{% set names_an_order = "kind in ('conversion', 'refund') and order_key is not null" %}
{% set id_hash %}
    case
        when {{ names_an_order }} then xxhash64(order_key)
        when event_id is not null then xxhash64(event_id)
        else event_key
    end
{% endset %}

-- Only events whose id comes more than once are compared in full.
with reused_ids as (
    select {{ id_hash }} as id_hash
    from {{ ref('stg_events') }}
    group by {{ id_hash }}
    having count(*) > 1
),

suspects as (
    select
        row_id,
        at_us,
        local_day,
        kind,
        currency,
        fields_key,
        case
            when event_id is null and not coalesce({{ names_an_order }}, false) then cast(event_key as string)
            else {{ joined_fields([
                'event_id', 'type', 'item_id', 'search_id', logged_user(), 'order_id', 'line_id', 'quantity', 'revenue'
            ]) }}
        end as row_key
    from {{ ref('stg_events') }}
    where {{ id_hash }} in (select reused_ids.id_hash from reused_ids)
),

compared as (
    select
        row_id,
        local_day,
        kind,
        at_us - lag(at_us) over same_key as since_us,
        fields_key <> lag(fields_key) over same_key as is_conflict
    from suspects
    window same_key as (partition by row_key order by at_us, currency nulls last, fields_key, row_id)
),

repeats as (
    select
        row_id,
        local_day,
        is_conflict
    from compared
    where
        since_us
        <= case when kind in ('conversion', 'refund') then {{ limit('day') }} else {{ limit('event_repeat') }} end
)

select * from repeats
union all
select
    resent.row_id,
    resent.local_day,
    false as is_conflict
from {{ ref('int_resent_order_lines') }} as resent
anti join repeats on resent.row_id = repeats.row_id
