{{ config(materialized='table') }}
-- Each search's events, numbered in time order as `step`. `place` is the position, if it is within the deepest cutoff.
with events as (
    select *, case kind when 'click' then 1 when 'action' then 2 else 3 end as grade
    from {{ ref('counted_events') }}
)

select
    first_serp_id,
    grade,
    xxhash64(coalesce(item_id, concat(chr(31), cast("position" as string)))) as item,
    case when "position" between 1 and {{ settings.definitions.cutoffs | max }} then "position" end as place,
    row_number() over (partition by first_serp_id order by occurred_at, grade, event_id nulls last, event_key) as step
from events
where item_id is not null or "position" is not null
