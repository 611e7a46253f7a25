{{ config(materialized='view') }}

select
    events.built_date,
    events.at_us,
    events.page_us,
    events.event_key
from {{ ref('int_credited_events') }} as events
semi join {{ ref('int_timeline') }} as timeline on events.event_key = timeline.row_key and timeline.is_short_click
where {{ is_built('events.local_day') }}
