-- An exit ends the latest click of its user, or else of its search; on its item, where it names one.
with actors as (
    select
        event_key,
        event_id,
        kind,
        kind_order,
        at_us,
        item_id,
        dwell_ms,
        coalesce('user ' || user_id, 'search ' || search_id) as actor
    from {{ ref('int_credits') }}
    where kind in ('click', 'exit')
),

exits as (
    select
        *,
        event_key as probe_id
    from actors
    where kind = 'exit' and actor is not null
),

clicks as (
    select
        actors.event_key,
        actors.event_key as target_id,
        actors.event_id,
        actors.kind_order,
        actors.at_us,
        actors.actor,
        case when ways.has_item then actors.item_id end as item_id
    from actors
    inner join (select distinct actor, item_id is not null as has_item from exits) as ways
        on actors.actor = ways.actor
    where actors.kind = 'click'
),

found as (
    {{ neighbours('exits', 'clicks', ['actor', 'item_id'], ['kind_order', 'event_id', 'event_key']) }}
),

ranked as (
    select
        found.before_id as event_key,
        exits.at_us as exit_us,
        coalesce(exits.dwell_ms, (exits.at_us - found.before_us) / 1000) as dwell_ms,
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
