with searches as (
    select
        serps.serp_id,
        serps.search_day,
        serps.at_us,
        serps.search_id,
        serps.page,
        serps.surface,
        serps.query,
        sessions.session_id,
        sessions.session_us,
        outcomes.first_click_us
    from {{ ref('int_serps') }} as serps
    inner join {{ ref('int_sessions') }} as sessions on serps.serp_id = sessions.serp_id
    left join {{ ref('int_search_outcomes') }} as outcomes on serps.serp_id = outcomes.first_serp_id
    where serps.is_counted and serps.serp_id = serps.first_serp_id
),

in_sessions as (
    select
        serp_id,
        search_day,
        session_id,
        query,
        {{ horizon('search_day') }} as horizon_us,
        row_number() over in_order = 1 as is_session_start,
        min(first_click_us) over (partition by session_id, session_us, surface) as session_click_us,
        lead(at_us) over in_order as next_us,
        lead(query) over in_order as next_query,
        lead(first_click_us) over in_order as next_click_us
    from searches
    window in_order as (partition by session_id, session_us, surface order by at_us, search_id, page, query nulls first)
)

select
    serp_id,
    session_id,
    is_session_start,
    is_session_start and coalesce(session_click_us < horizon_us, false) as is_session_clicked,
    case when next_query <> query and next_us < horizon_us then next_query end as next_query,
    coalesce(next_click_us < horizon_us, false) as is_next_clicked
from in_sessions
where {{ is_built('search_day') }}
