select
    {{ as_date('searches.local_day') }} as metric_date,
    searches.at_us as served_us,
    searches.surface,
    searches.latency_ms,
    searches.is_failed
from {{ ref('stg_searches') }} as searches
anti join {{ ref('int_repeats') }} as repeats on searches.row_id = repeats.row_id
where {{ is_built('searches.local_day') }}
