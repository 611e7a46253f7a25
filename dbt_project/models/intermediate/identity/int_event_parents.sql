{{ config(materialized='view') }}

select
    events.built_date,
    events.at_us,
    events.event_key,
    parents.parent_item_id
from {{ ref('int_kept_events') }} as events
inner join {{ ref('stg_item_parents') }} as parents
    on
        events.item_id = parents.item_id
        and events.at_us >= parents.valid_from_us and events.at_us < parents.valid_to_us
where {{ is_built('events.local_day') }}
