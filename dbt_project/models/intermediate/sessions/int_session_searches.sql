{{ config(materialized='view') }}

with pages as (
    select pages.*
    from {{ ref('int_user_pages') }} as pages
    semi join {{ ref('int_page_users') }} as continued on pages.session_us = continued.session_us
    where coalesce(pages.session_id, pages.user_id) is not null
)

select
    placed.built_date,
    placed.search_day,
    pages.serp_id,
    pages.at_us,
    pages.search_id,
    pages.page,
    pages.query,
    pages.twin_number,
    {{ row_hash(['pages.query', 'pages.seed_item_id']) }} as request_key,
    {{ row_hash(['pages.filters', 'pages.sort']) }} as view_key,
    xxhash64(pages.surface || chr(31) || coalesce('s' || pages.session_id, 'u' || pages.user_id)) as session_key,
    pages.session_us,
    outcomes.first_click_us
from {{ ref('int_placed_pages') }} as placed
inner join pages on placed.serp_id = pages.serp_id
left join {{ ref('int_search_outcomes') }} as outcomes on pages.serp_id = outcomes.first_serp_id
where placed.is_counted and placed.serp_id = placed.first_serp_id
