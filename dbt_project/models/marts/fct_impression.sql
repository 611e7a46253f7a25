with pages as (
    select
        serps.row_id,
        serps.serp_id,
        serps.search_day,
        serps.surface,
        serps.is_counted,
        serps.slot_shift,
        case when serps.viewed_items is not null then false end as is_viewed
    from {{ ref('int_serps') }} as serps
    where {{ is_built('serps.search_day') }} and serps.shown_items > 0
),

lists as (
    select
        pages.*,
        logged.item_ids,
        logged.teams
    from {{ ref('stg_searches') }} as logged
    inner join pages on logged.row_id = pages.row_id
),

listed as (
    {{ one_row_per_item('lists', ['serp_id', 'search_day', 'surface', 'is_counted', 'slot_shift', 'is_viewed']) }}
),

shown as (
    select
        listed.search_day,
        listed.serp_id,
        listed.surface,
        listed.slot_shift + listed.slot as position,
        listed.item_id,
        listed.is_counted,
        coalesce(logged.is_viewed, listed.is_viewed) as is_viewed,
        coalesce(listed.team, logged.team) as team,
        logged.propensity
    from listed
    left join {{ ref('int_logged_slots') }} as logged on listed.serp_id = logged.serp_id and listed.slot = logged.slot
    union all
    select
        pages.search_day,
        pages.serp_id,
        pages.surface,
        pages.slot_shift + logged.slot as position,
        logged.item_id,
        pages.is_counted,
        logged.is_viewed,
        logged.team,
        logged.propensity
    from {{ ref('int_logged_slots') }} as logged
    inner join pages on logged.serp_id = pages.serp_id
    where not logged.has_list
),

clicked as (
    select distinct
        serp_id,
        position
    from {{ ref('int_placed_events') }}
    where kind = 'click' and is_shown and {{ is_built('search_day') }}
)

select
    {{ as_date('shown.search_day') }} as search_date,
    shown.serp_id,
    shown.surface,
    shown.position,
    shown.item_id,
    clicked.serp_id is not null as is_clicked,
    shown.is_counted,
    shown.is_viewed,
    shown.team,
    shown.propensity
from shown
left join clicked on shown.serp_id = clicked.serp_id and shown.position = clicked.position
