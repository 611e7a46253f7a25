select
    {{ as_date('serps.search_day') }} as search_date,
    serps.serp_id,
    serps.first_serp_id,
    logged.search_id,
    timestamp_micros(serps.at_us) as searched_at,
    logged.surface,
    serps.user_id,
    logged.client_id,
    sessions.session_id,
    logged.query,
    logged.query_raw,
    logged.filters,
    logged.sort,
    serps.page,
    serps.start_position,
    serps.shown_items,
    logged.total_hits,
    coalesce(logged.total_hits, serps.shown_items) = 0 as is_zero_hit,
    logged.latency_ms,
    logged.ranker,
    logged.segments,
    logged.experiments,
    logged.user_agent,
    serps.is_failed,
    serps.is_bot,
    serps.is_superseded,
    serps.is_counted
from {{ ref('stg_searches') }} as logged
inner join {{ ref('int_serps') }} as serps on logged.row_id = serps.row_id
left join {{ ref('int_sessions') }} as sessions on serps.serp_id = sessions.serp_id
where {{ is_built('serps.search_day') }}
