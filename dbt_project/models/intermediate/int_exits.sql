{% set actor = "coalesce('user ' || events.user_id, 'search ' || events.search_id)" %}

-- An exit ends the latest click of its user, or else of its search; on its item, where it names one.
with exits as (
    select
        events.event_key,
        events.event_key as probe_id,
        events.event_id,
        events.kind_order,
        events.at_us,
        {{ actor }} as actor,
        events.item_id,
        events.dwell_ms
    from {{ ref('int_events') }} as events
    where events.kind = 'exit' and {{ actor }} is not null
),

ways as (
    select distinct
        actor,
        item_id is not null as has_item
    from exits
),

clicks as (
    select
        events.event_key,
        events.event_key as target_id,
        events.event_id,
        events.kind_order,
        events.at_us,
        ways.actor,
        case when ways.has_item then events.item_id end as item_id
    from {{ ref('int_events') }} as events
    inner join ways on {{ actor }} = ways.actor
    where events.kind = 'click'
),

found as (
    {{ neighbours('exits', 'clicks', ['actor', 'item_id'], ['kind_order', 'event_id', 'event_key']) }}
),

ranked as (
    select
        found.before_id as event_key,
        exits.at_us as exit_us,
        coalesce(
            exits.dwell_ms,
            case when {{ is_measured('exits.at_us - found.before_us') }} then (exits.at_us - found.before_us) / 1000 end
        ) as dwell_ms,
        row_number() over (
            partition by found.before_id order by exits.at_us, exits.event_id nulls last, exits.event_key
        ) as exit_number
    from found
    inner join exits on found.probe_id = exits.event_key
    where found.at_us - found.before_us <= {{ limit('attribution') }}
)

select
    event_key,
    exit_us,
    dwell_ms
from ranked
where exit_number = 1
