with events as (
    select
        events.event_key,
        events.serp_id,
        events.item_id,
        events.parent_item_id,
        {{ own_position('events', 'pages') }} - pages.slot_shift as own_slot,
        pages.row_id,
        pages.has_list
    from {{ ref('int_placed_pages') }} as pages
    inner join {{ ref('int_credited_events') }} as events on pages.serp_id = events.serp_id
    where
        {{ is_built('pages.search_day') }} and pages.shown_items > 0
        and events.item_id is not null and events.kind in ('click', 'action', 'conversion')
)

-- A page can show an item twice, as an ad and as a result. The event's own position then says which was meant.
select
    events.event_key,
    case
        when {{ element('lists.item_ids', 'events.own_slot') }} = events.item_id then events.own_slot
        else {{ slot_in('lists.item_ids', 'events.item_id') }}
    end as item_slot,
    {{ slot_in('lists.item_ids', 'events.parent_item_id') }} as parent_slot
from {{ ref('stg_result_lists') }} as lists
inner join events on lists.row_id = events.row_id and events.has_list
union all
select
    events.event_key,
    coalesce(
        min(case when logged.item_id = events.item_id and logged.slot = events.own_slot then logged.slot end),
        min(case when logged.item_id = events.item_id then logged.slot end)
    ) as item_slot,
    min(case when logged.item_id = events.parent_item_id then logged.slot end) as parent_slot
from {{ ref('int_logged_slots') }} as logged
inner join events on logged.serp_id = events.serp_id and not events.has_list
where logged.item_id in (events.item_id, events.parent_item_id)
group by events.event_key
