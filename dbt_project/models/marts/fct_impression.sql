{% set columns = ['serp_id', 'search_day', 'surface', 'is_counted', 'slot_shift', 'is_viewed', 'clicked_positions'] %}

with clicked as (
    select
        serp_id,
        array_agg(position) as positions
    from {{ ref('int_clicked_positions') }}
    group by serp_id
),

pages as {{ inlined() }} (
    select
        pages.row_id,
        pages.serp_id,
        pages.search_day,
        pages.surface,
        pages.is_counted,
        pages.slot_shift,
        case when pages.viewed_items is not null then false end as is_viewed,
        -- Position 0 stands for no click. Without a list, it is unknown what was clicked.
        case when known.knows_items then coalesce(clicked.positions, {{ array_of([0]) }}) end as clicked_positions,
        pages.has_list
    from {{ ref('int_placed_pages') }} as pages
    inner join {{ ref('int_known_measures') }} as known
        on pages.search_day = known.search_day and pages.surface = known.surface
    left join clicked on pages.serp_id = clicked.serp_id
    where {{ is_built('pages.search_day') }} and pages.shown_items > 0
),

lists as (
    select
        pages.*,
        lists.item_ids,
        lists.teams,
        lists.item_kinds
    from {{ ref('stg_result_lists') }} as lists
    inner join pages on lists.row_id = pages.row_id and pages.has_list
),

listed as (
    {{ one_row_per_item('lists', columns) }}
),

shown as (
    select
        listed.search_day,
        listed.serp_id,
        listed.surface,
        listed.slot_shift + listed.slot as position,
        listed.item_id,
        listed.clicked_positions,
        listed.is_counted,
        coalesce(logged.is_viewed, listed.is_viewed) as is_viewed,
        coalesce(listed.team, logged.team) as team,
        coalesce(listed.item_kind, logged.item_kind) as item_kind,
        logged.propensity
    from listed
    left join {{ ref('int_logged_slots') }} as logged
        on listed.serp_id = logged.serp_id and listed.slot = logged.slot and logged.has_list
    union all
    select
        pages.search_day,
        pages.serp_id,
        pages.surface,
        pages.slot_shift + logged.slot as position,
        logged.item_id,
        pages.clicked_positions,
        pages.is_counted,
        logged.is_viewed,
        logged.team,
        logged.item_kind,
        logged.propensity
    from {{ ref('int_logged_slots') }} as logged
    inner join pages on logged.serp_id = pages.serp_id and not pages.has_list
)

select
    {{ as_date('search_day') }} as search_date,
    serp_id,
    surface,
    position,
    item_id,
    array_contains(clicked_positions, position) as is_clicked,
    is_counted,
    is_viewed,
    team,
    item_kind,
    propensity
from shown
