{{ config(materialized='view') }}

select
    searches.row_id,
    searches.serp_id + coalesce(twins.twin_number, 0) as serp_id,
    coalesce(twins.twin_number, 0) as twin_number,
    searches.search_id,
    searches.at_us,
    searches.local_day,
    {{ resolved_user('searches', 'logins') }} as user_id,
    searches.client_id,
    searches.session_id,
    searches.surface,
    searches.query,
    searches.query_raw,
    searches.filters,
    searches.sort,
    searches.page,
    searches.page_size,
    searches.page_offset,
    searches.item_ids,
    searches.item_count,
    searches.list_key,
    searches.teams,
    searches.total_hits,
    searches.latency_ms,
    searches.ranker,
    searches.segments,
    searches.experiments,
    searches.user_agent,
    searches.is_failed
from {{ ref('stg_searches') }} as searches
anti join {{ ref('int_repeats') }} as repeats on searches.row_id = repeats.row_id
left join {{ ref('int_logins') }} as logins on searches.row_id = logins.row_id
left join {{ ref('int_twin_pages') }} as twins on searches.row_id = twins.row_id
where {{ in_window('searches.at_us') }}
