{{ config(materialized='view') }}

select
    {{ as_date('searches.local_day') }} as built_date,
    searches.local_day,
    searches.at_us,
    searches.row_id,
    -- The stored id is a hash of the time as it was written. Two pages that share it must still differ.
    searches.serp_id + coalesce(twins.twin_number, 0) + searches.zone_us as serp_id,
    coalesce(twins.twin_number, 0) as twin_number,
    searches.search_id,
    xxhash64(searches.search_id) as search_key,
    searches.user_id,
    searches.client_id,
    searches.session_id,
    {{ key_of(logged_user()) }} as user_key,
    searches.surface,
    coalesce(masked.query, searches.query) as query,
    coalesce(masked.query_raw, searches.query_raw) as query_raw,
    -- Masking makes different queries alike, so this tells them apart.
    case when masked.typed is not null then xxhash64(masked.typed) % 1000003 else 0 end as masked_key,
    searches.seed_item_id,
    searches.filters,
    searches.sort,
    searches.page,
    searches.page_size,
    searches.page_offset,
    searches.item_count,
    searches.list_key,
    searches.total_hits,
    searches.latency_ms,
    searches.ranker,
    searches.segments,
    searches.experiments,
    searches.user_agent,
    searches.is_failed,
    crawlers.user_agent is not null as is_crawler
from {{ ref('stg_searches') }} as searches
anti join {{ ref('int_repeated_pages') }} as repeats on searches.row_id = repeats.row_id
left join {{ ref('int_twin_pages') }} as twins on searches.row_id = twins.row_id
left join {{ ref('stg_masked_queries') }} as masked on searches.query_raw = masked.typed
left join {{ ref('stg_crawler_agents') }} as crawlers on searches.user_agent = crawlers.user_agent
where {{ is_built('searches.local_day') }}
