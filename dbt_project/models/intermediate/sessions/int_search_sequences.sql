{{ config(materialized='view') }}

with searches as (
    select
        serps.serp_id,
        serps.search_day,
        serps.at_us,
        serps.search_id,
        serps.page,
        serps.query,
        serps.twin_number,
        xxhash64(serps.surface || chr(31) || serps.session_name) as session_key,
        serps.session_us,
        outcomes.first_click_us
    from {{ ref('int_serps') }} as serps
    semi join {{ ref('int_page_users') }} as continued on serps.session_us = continued.session_us
    left join {{ ref('int_search_outcomes') }} as outcomes on serps.serp_id = outcomes.first_serp_id
    where serps.is_counted and serps.serp_id = serps.first_serp_id and serps.session_name is not null
),

in_sessions as (
    select
        serp_id,
        search_day,
        query,
        {{ horizon('search_day') }} as horizon_us,
        row_number() over in_order = 1 as is_session_start,
        min(first_click_us) over (partition by session_key, session_us) as session_click_us,
        lead(at_us) over in_order as next_us,
        lead(query) over in_order as next_query,
        lead(first_click_us) over in_order as next_click_us
    from searches
    window in_order as (
        partition by session_key, session_us order by at_us, search_id, page, query nulls first, twin_number
    )
)

select
    {{ as_date('search_day') }} as built_date,
    serp_id,
    is_session_start,
    is_session_start and coalesce(session_click_us < horizon_us, false) as is_session_clicked,
    case when next_query <> query and next_us < horizon_us then next_query end as next_query,
    coalesce(next_click_us < horizon_us, false) as is_next_clicked
from in_sessions
where {{ is_built('search_day') }}
