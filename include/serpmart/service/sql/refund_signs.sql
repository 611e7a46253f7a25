-- It has rows if any day has a refund, or had one until now.
select metric_date from {{ ref('state_refund_day') }}
union all
select metric_date from {{ ref('mart_search_daily') }}
where refunds >= 0
