{{ config(materialized='view') }}

with searches as (
    select * from {{ ref('int_session_searches') }}
    where
        session_us in (
            select built.session_us from {{ ref('int_session_searches') }} as built
            where {{ is_built('built.search_day') }}
        )
),

in_sessions as (
    select
        serp_id,
        search_day,
        query,
        {{ horizon('search_day') }} as horizon_us,
        session_key,
        session_us,
        first_click_us,
        row_number() over in_order as place,
        {% for name, neighbour in [('is_refinement', 'lag'), ('is_refined', 'lead')] -%}
            coalesce(
                {{ neighbour }}(request_key) over in_order = request_key
                and {{ neighbour }}(view_key) over in_order <> view_key
                and abs(at_us - {{ neighbour }}(at_us) over in_order) <= {{ limit('refining') }},
                false
            ) as {{ name }},
        {% endfor -%}
        min(first_click_us) over (partition by session_key, session_us) as session_click_us,
        lead(at_us) over in_order as next_us,
        lead(query) over in_order as next_query,
        lead(first_click_us) over in_order as next_click_us
    from searches
    window in_order as (
        partition by session_key, session_us order by at_us, search_id, page, query nulls first, twin_number
    )
),

-- A journey is a search with the refinements that follow it.
in_journeys as (
    select
        *,
        max(case when not is_refinement then place end) over (
            partition by session_key, session_us order by place
        ) as journey
    from in_sessions
    where is_refined or is_refinement
),

journeys as (
    select
        min_by(serp_id, place) as serp_id,
        min(first_click_us) as click_us
    from in_journeys
    group by session_key, session_us, journey
)

select
    {{ as_date('searches.search_day') }} as built_date,
    searches.serp_id,
    searches.place = 1 as is_session_start,
    searches.place = 1 and coalesce(searches.session_click_us < searches.horizon_us, false) as is_session_clicked,
    searches.is_refined,
    searches.is_refinement,
    not searches.is_refinement
    and coalesce(coalesce(journeys.click_us, searches.first_click_us) < searches.horizon_us, false)
        as is_journey_clicked,
    case
        when searches.next_query <> searches.query and searches.next_us < searches.horizon_us then searches.next_query
    end as next_query,
    coalesce(searches.next_click_us < searches.horizon_us, false) as is_next_clicked
from in_sessions as searches
left join journeys on searches.serp_id = journeys.serp_id
where {{ is_built('searches.search_day') }}
