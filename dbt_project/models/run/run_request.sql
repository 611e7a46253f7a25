select
    built_date as metric_date,
    at_us as served_us,
    surface,
    latency_ms,
    is_failed
from {{ ref('int_kept_pages') }}
