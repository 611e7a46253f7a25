select metric_date, count(*) as refund_events
from {{ ref('fct_refund') }}
group by metric_date
