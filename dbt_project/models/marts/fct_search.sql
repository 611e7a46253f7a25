{% set has_session = 'coalesce(searches.session_id, searches.user_id) is not null' %}

with later_pages as (
    select
        first_serp_id,
        count(*) as pagings,
        sum(shown_items) as shown_items,
        sum(viewed_items) as viewed_items
    from {{ ref('int_placed_pages') }}
    where is_counted and serp_id <> first_serp_id
    group by first_serp_id
),

searches as (
    select
        serps.*,
        coalesce(later.pagings, 0) as pagings,
        coalesce(serps.shown_items + later.shown_items, serps.shown_items, later.shown_items) as impressions,
        coalesce(serps.viewed_items + later.viewed_items, serps.viewed_items, later.viewed_items) as viewed_impressions
    from {{ ref('int_serps') }} as serps
    left join later_pages as later on serps.serp_id = later.first_serp_id
    where serps.is_counted and serps.serp_id = serps.first_serp_id and {{ is_built('serps.search_day') }}
)

select
    {{ as_date('searches.search_day') }} as search_date,
    searches.serp_id as first_serp_id,
    searches.search_id,
    timestamp_micros(searches.at_us) as searched_at,
    searches.surface,
    searches.user_id,
    coalesce(searches.user_id, outcomes.user_id) as acting_user_id,
    searches.session_name as session_id,
    searches.query,
    searches.seed_item_id,
    searches.filters,
    searches.sort,
    searches.ranker,
    searches.segments,
    searches.experiments,
    searches.total_hits,
    searches.is_zero_hit,
    searches.latency_ms,
    searches.pagings,
    searches.impressions,
    searches.viewed_impressions,
    {% for column, condition in [
        ('clicks', 'known.knows_clicks'),
        ('clicked_impressions', 'known.knows_clicks and known.knows_items and searches.impressions is not null'),
        ('dwell_clicks', 'known.knows_dwell'),
        ('sat_clicks', 'known.knows_dwell'),
        ('dwell_seconds', 'known.knows_dwell'),
        ('short_clicks', 'known.knows_clicks and known.knows_seconds'),
        ('actions', 'known.knows_actions'),
        ('conversions', 'known.knows_conversions'),
        ('orders', 'known.knows_conversions'),
        ('revenue', 'known.knows_conversions and not known.lacks_revenue'),
    ] -%}
        case when {{ condition }} then coalesce(outcomes.{{ column }}, 0) end as {{ column }},
    {% endfor -%}
    case when known.knows_dwell then coalesce(outcomes.dwell_clicks - outcomes.sat_clicks, 0) end as dsat_clicks,
    case
        when known.knows_clicks
            then
                outcomes.first_serp_id is null and not coalesce(sequences.is_refined, false)
                and (searches.pagings = 0 or {{ is_one_of('searches.surface', var('infinite_scroll_surfaces')) }})
    end as is_abandoned,
    coalesce(sequences.is_refinement, false) as is_refinement,
    case
        when known.knows_clicks then coalesce(sequences.is_journey_clicked, outcomes.first_click_us is not null)
    end as is_journey_clicked,
    coalesce(sequences.is_session_start, {{ has_session }}) as is_session_start,
    case
        when known.knows_clicks
            then coalesce(sequences.is_session_clicked, {{ has_session }} and outcomes.first_click_us is not null)
    end as is_session_clicked,
    sequences.next_query,
    case
        when known.knows_clicks and sequences.next_query is not null then sequences.is_next_clicked
    end as is_next_clicked
from searches
inner join {{ ref('int_known_measures') }} as known
    on searches.search_day = known.search_day and searches.surface = known.surface
left join {{ ref('int_search_outcomes') }} as outcomes on searches.serp_id = outcomes.first_serp_id
left join {{ ref('int_search_sequences') }} as sequences on searches.serp_id = sequences.serp_id
