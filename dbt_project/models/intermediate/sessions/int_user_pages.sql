{{ config(materialized='view') }}

select
    pages.at_us,
    pages.serp_id,
    pages.twin_number,
    pages.search_id,
    {{ resolved_user('pages', 'users.is_client_replaced', 'users.login_user_id') }} as user_id,
    pages.client_id,
    pages.session_id,
    coalesce(users.session_us, pages.at_us) as session_us,
    pages.surface,
    pages.query,
    pages.query_raw,
    pages.seed_item_id,
    pages.filters,
    pages.sort,
    pages.page,
    pages.list_key,
    pages.total_hits,
    pages.latency_ms,
    pages.ranker,
    pages.segments,
    pages.experiments,
    pages.user_agent,
    pages.is_failed
from {{ ref('int_kept_pages') }} as pages
left join {{ ref('int_page_users') }} as users on pages.serp_id = users.serp_id
