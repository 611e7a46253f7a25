{{ config(materialized='view') }}

select
    pages.local_day,
    pages.at_us,
    pages.row_id,
    pages.serp_id,
    pages.twin_number,
    pages.search_id,
    pages.search_key,
    {{ resolved_user('pages', 'logins.serp_id is not null', 'logins.user_id') }} as user_id,
    case
        when logins.serp_id is null then pages.user_key else {{ key_of('coalesce(logins.user_id, pages.session_id)') }}
    end as user_key,
    pages.session_id,
    pages.surface,
    pages.query,
    pages.query_raw,
    pages.masked_key,
    pages.seed_item_id,
    pages.filters,
    pages.sort,
    pages.page,
    pages.page_size,
    pages.page_offset,
    pages.item_count,
    pages.list_key,
    pages.is_failed,
    pages.is_crawler
from {{ ref('int_kept_pages') }} as pages
left join {{ ref('int_page_logins') }} as logins on pages.serp_id = logins.serp_id
