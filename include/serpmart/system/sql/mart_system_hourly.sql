-- `hours` has each hour of the days: its day, its start, its number on the workspace's clock and its length.
with hours as (
    select *
    from (
        values
        {% for hour in hours %}
            ({{ literal(hour[0]) }}, {{ hour[1] }}, {{ hour[2] }}, {{ hour[3] }}){% if not loop.last %},{% endif %}
        {% endfor %}
    ) as listed (metric_date, hour_us, hour, period_seconds)
),

requests as (
    select
        metric_date,
        surface,
        served_us,
        latency_ms,
        is_failed,
        served_us - (served_us - start_us) % {{ HOUR }} as hour_us
    from {{ ref('run_request') }}
    inner join {{ ref('day_bounds') }} using (metric_date)
),

served as (
    select
        metric_date,
        hour_us,
        surface,
        {% for percent in latency_percentiles %}
            percentile_cont({{ percent / 100 }}) within group (order by latency_ms) as latency_p{{ percent }}_ms,
        {% endfor %}
        count(*) as requests,
        count(case when is_failed then 1 end) as failed_requests
    from requests
    group by metric_date, hour_us, surface
),

peaks as (
    select metric_date, hour_us, surface, max(in_second) as peak_qps
    from (
        select metric_date, hour_us, surface, count(*) as in_second from requests
        group by metric_date, hour_us, surface, floor(served_us / {{ SECOND }})
    ) as seconds
    group by metric_date, hour_us, surface
)

select *, timestamp_micros(hour_us) as hour_start, {{ ratios(columns) }}
from served
inner join peaks using (metric_date, hour_us, surface)
inner join hours using (metric_date, hour_us)
