with events as (
    select
        event_key,
        serp_id,
        item_id,
        parent_item_id
    from {{ ref('int_credits') }}
    where serp_id is not null and item_id is not null and kind in ('click', 'action', 'conversion')
),

in_lists as (
    select
        events.event_key,
        {{ slot_in('lists.item_ids', 'events.item_id') }} as item_slot,
        {{ slot_in('lists.item_ids', 'events.parent_item_id') }} as parent_slot
    from {{ ref('stg_searches') }} as lists
    anti join {{ ref('int_repeats') }} as repeats on lists.row_id = repeats.row_id
    inner join events on lists.serp_id = events.serp_id
    where lists.item_count > 0
),

in_impressions as (
    select
        events.event_key,
        min(case when logged.item_id = events.item_id then logged.slot end) as item_slot,
        min(case when logged.item_id = events.parent_item_id then logged.slot end) as parent_slot
    from {{ ref('int_logged_slots') }} as logged
    inner join events on logged.serp_id = events.serp_id
    where not logged.has_list and logged.item_id in (events.item_id, events.parent_item_id)
    group by events.event_key
)

select
    event_key,
    coalesce(item_slot, parent_slot) as slot,
    item_slot is null as is_by_parent
from (
    select * from in_lists
    union all
    select * from in_impressions
) as found
where coalesce(item_slot, parent_slot) is not null
