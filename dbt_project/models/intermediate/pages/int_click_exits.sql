{{ config(materialized='view') }}

{% set actor = "coalesce('user ' || events.user_id, 'search ' || events.search_id)" %}

-- An exit ends the latest click of its user, or else of its search; on its item, where it names one.
with exits as (
    select
        events.event_key,
        events.event_key as probe_id,
        events.event_id,
        events.kind_order,
        events.local_day,
        events.at_us,
        {{ actor }} as actor,
        events.item_id,
        events.dwell_ms
    from {{ ref('int_credited_events') }} as events
    where events.kind = 'exit' and {{ actor }} is not null and {{ is_built('events.local_day') }}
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
        events.page_us,
        ways.actor,
        case when ways.has_item then events.item_id end as item_id
    from {{ ref('int_credited_events') }} as events
    inner join ways on {{ actor }} = ways.actor
    where events.kind = 'click'
),

clicked as (
    select distinct
        event_key,
        page_us
    from clicks
),

found as (
    {{ neighbours('exits', 'clicks', ['actor', 'item_id'], ['kind_order', 'event_id', 'event_key']) }}
)

select
    {{ as_date('exits.local_day') }} as built_date,
    found.before_id as event_key,
    found.before_us as click_us,
    clicked.page_us,
    exits.at_us as exit_us,
    exits.event_id as exit_id,
    exits.event_key as exit_key,
    coalesce(
        exits.dwell_ms,
        case when {{ is_measured('exits.at_us - found.before_us') }} then (exits.at_us - found.before_us) / 1000 end
    ) as dwell_ms
from found
inner join exits on found.probe_id = exits.event_key
inner join clicked on found.before_id = clicked.event_key
where found.at_us - found.before_us <= {{ limit('attribution') }}
