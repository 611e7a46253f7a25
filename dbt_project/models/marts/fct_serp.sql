select
    {{ as_date('search_day') }} as search_date,
    serp_id,
    first_serp_id,
    search_id,
    timestamp_micros(at_us) as searched_at,
    surface,
    user_id,
    client_id,
    session_name as session_id,
    {% for column in ['query', 'query_raw'] -%}
        case
            when {{ var('mask_queries') }} and is_superseded and {{ may_start_a_card('query') }} then '[digits]'
            else {{ column }}
        end as {{ column }},
    {% endfor -%}
    seed_item_id,
    filters,
    sort,
    page,
    start_position,
    shown_items,
    list_key,
    total_hits,
    is_zero_hit,
    latency_ms,
    ranker,
    segments,
    experiments,
    user_agent,
    is_failed,
    is_bot,
    is_superseded,
    is_counted
from {{ ref('int_serps') }}
where {{ is_built('search_day') }}
