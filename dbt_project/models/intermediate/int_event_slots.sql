{% set events %}
    (
        select event_key, serp_id, item_id, parent_item_id from {{ ref('int_credits') }}
        where serp_id is not null and item_id is not null and kind in ('click', 'action', 'conversion')
    )
{% endset %}

select
    events.event_key,
    {{ slot_in('pages.item_ids', 'events.item_id') }} as item_slot,
    {{ slot_in('pages.item_ids', 'events.parent_item_id') }} as parent_slot
from {{ ref('int_pages') }} as pages
inner join {{ events }} as events on pages.serp_id = events.serp_id
where pages.item_count > 0
union all
select
    events.event_key,
    min(case when logged.item_id = events.item_id then logged.slot end) as item_slot,
    min(case when logged.item_id = events.parent_item_id then logged.slot end) as parent_slot
from {{ ref('int_logged_slots') }} as logged
inner join {{ events }} as events on logged.serp_id = events.serp_id
where not logged.has_list and logged.item_id in (events.item_id, events.parent_item_id)
group by events.event_key
