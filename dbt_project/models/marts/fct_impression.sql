{% set pages %}
    (
        select
            serps.serp_id,
            {{ as_date('serps.search_day') }} as search_date,
            serps.surface,
            serps.is_counted,
            cast(serps.slot_shift as int) as slot_shift,
            serps.item_ids,
            serps.teams,
            case when serps.viewed_items is not null then false end as is_viewed,
            known.knows_items,
            clicked.positions as clicked_positions
        from {{ ref('int_serps') }} as serps
        inner join {{ ref('int_known_kinds') }} as known
            on serps.search_day = known.search_day and serps.surface = known.surface
        left join (
            select serp_id, array_agg(cast(position as int)) as positions from {{ ref('int_placed_events') }}
            where kind = 'click' and is_shown
            group by serp_id
        ) as clicked on serps.serp_id = clicked.serp_id
        where {{ is_built('serps.search_day') }} and serps.shown_items > 0
    )
{% endset %}

with listed as (
    {{ one_row_per_item(
        pages ~ ' as pages',
        ['serp_id', 'search_date', 'surface', 'is_counted', 'slot_shift', 'is_viewed', 'knows_items', 'clicked_positions']
    ) }}
),

shown as (
    select
        listed.search_date,
        listed.serp_id,
        listed.surface,
        listed.slot_shift + listed.slot as position,
        listed.item_id,
        listed.knows_items,
        listed.clicked_positions,
        listed.is_counted,
        coalesce(logged.is_viewed, listed.is_viewed) as is_viewed,
        coalesce(listed.team, logged.team) as team,
        logged.propensity
    from listed
    left join {{ ref('int_logged_slots') }} as logged
        on listed.serp_id = logged.serp_id and listed.slot = logged.slot and logged.has_list
    union all
    select
        pages.search_date,
        pages.serp_id,
        pages.surface,
        pages.slot_shift + logged.slot as position,
        logged.item_id,
        pages.knows_items,
        pages.clicked_positions,
        pages.is_counted,
        logged.is_viewed,
        logged.team,
        logged.propensity
    from {{ ref('int_logged_slots') }} as logged
    inner join {{ pages }} as pages on logged.serp_id = pages.serp_id
    where not logged.has_list
)

select
    search_date,
    serp_id,
    surface,
    position,
    item_id,
    case when knows_items then coalesce(array_contains(clicked_positions, position), false) end as is_clicked,
    is_counted,
    is_viewed,
    team,
    propensity
from shown
