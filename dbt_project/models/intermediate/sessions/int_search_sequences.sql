{{ config(materialized='view') }}

-- Most sessions have one page. Only the others are put in order.
with pages as (
    select serps.*
    from {{ ref('int_user_pages') }} as serps
    semi join {{ ref('int_page_users') }} as continued on serps.session_us = continued.session_us
),

searches as (
    select
        serps.serp_id,
        placed.search_day,
        serps.at_us,
        serps.search_id,
        serps.page,
        serps.query,
        serps.twin_number,
        {{ row_hash(['serps.query', 'serps.seed_item_id']) }} as request_key,
        {{ row_hash(['serps.filters', 'serps.sort']) }} as view_key,
        xxhash64(serps.surface || chr(31) || coalesce('s' || serps.session_id, 'u' || serps.user_id)) as session_key,
        serps.session_us,
        outcomes.first_click_us
    from {{ ref('int_placed_pages') }} as placed
    inner join pages as serps on placed.serp_id = serps.serp_id
    left join {{ ref('int_first_clicks') }} as outcomes on serps.serp_id = outcomes.first_serp_id
    where placed.is_counted and placed.serp_id = placed.first_serp_id and coalesce(serps.session_id, serps.user_id) is not null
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
