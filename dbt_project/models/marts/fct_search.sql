with later_pages as (
    select
        first_serp_id,
        count(*) as pagings,
        sum(shown_items) as shown_items,
        sum(viewed_items) as viewed_items
    from {{ ref('int_serps') }}
    where is_counted and serp_id <> first_serp_id
    group by first_serp_id
),

searches as (
    select
        serps.row_id,
        serps.serp_id,
        serps.search_day,
        serps.user_id,
        serps.shown_items,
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
    logged.search_id,
    timestamp_micros(logged.at_us) as searched_at,
    logged.surface,
    searches.user_id,
    coalesce(searches.user_id, outcomes.user_id) as acting_user_id,
    sequences.session_id,
    logged.query,
    logged.filters,
    logged.sort,
    logged.ranker,
    logged.segments,
    logged.experiments,
    logged.total_hits,
    coalesce(logged.total_hits, searches.shown_items) = 0 as is_zero_hit,
    logged.latency_ms,
    searches.pagings,
    searches.impressions,
    searches.viewed_impressions,
    {% for column, condition in [
        ('clicks', 'known.knows_clicks'),
        ('clicked_impressions', 'known.knows_clicks and searches.impressions is not null'),
        ('dwell_clicks', 'known.knows_dwell'),
        ('sat_clicks', 'known.knows_dwell'),
        ('dwell_seconds', 'known.knows_dwell'),
        ('short_clicks', 'known.knows_clicks'),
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
                outcomes.first_serp_id is null
                and (searches.pagings = 0 or {{ is_one_of('logged.surface', var('infinite_scroll_surfaces')) }})
    end as is_abandoned,
    coalesce(sequences.is_session_start, false) as is_session_start,
    case when known.knows_clicks then coalesce(sequences.is_session_clicked, false) end as is_session_clicked,
    sequences.next_query,
    case when known.knows_clicks and sequences.next_query is not null then sequences.is_next_clicked end as is_next_clicked
from {{ ref('stg_searches') }} as logged
inner join searches on logged.row_id = searches.row_id
inner join {{ ref('int_known_kinds') }} as known
    on searches.search_day = known.search_day and logged.surface = known.surface
left join {{ ref('int_search_outcomes') }} as outcomes on searches.serp_id = outcomes.first_serp_id
left join {{ ref('int_search_sequences') }} as sequences on searches.serp_id = sequences.serp_id
