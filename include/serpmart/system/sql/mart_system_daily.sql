with served as (
    select
        metric_date,
        {% for percent in latency_percentiles %}
            percentile_cont({{ percent / 100 }}) within group (order by latency_ms) as latency_p{{ percent }}_ms,
        {% endfor %}
        count(*) as requests,
        count(case when is_failed then 1 end) as failed_requests
    from {{ ref('run_request') }}
    group by metric_date
),

served_peaks as (
    select metric_date, max(requests) as peak_qps
    from (
        select metric_date, count(*) as requests from {{ ref('run_request') }}
        group by metric_date, floor(served_us / {{ SECOND }})
    ) as seconds
    group by metric_date
),

arrivals as (
    select metric_date, item_id, indexed_us, (indexed_us - changed_us) / {{ SECOND }} as lag_seconds
    from {{ ref('ref_indexing') }}
    inner join {{ ref('day_bounds') }} on indexed_us >= start_us and indexed_us < end_us
),

indexed as (
    select
        metric_date,
        count(*) as indexed_items,
        percentile_cont(0.5) within group (order by lag_seconds) as index_lag_p50_seconds,
        percentile_cont(0.95) within group (order by lag_seconds) as index_lag_p95_seconds
    from arrivals
    group by metric_date
),

indexed_peaks as (
    select metric_date, max(items) as peak_index_rate
    from (
        select metric_date, count(*) as items from arrivals
        group by metric_date, floor(indexed_us / {{ SECOND }})
    ) as seconds
    group by metric_date
),

-- A version that starts with the day is from a dump, so the time of its change is unknown.
last_changes as (
    select metric_date, item_id, max(valid_from_us) as last_changed_us
    from {{ ref('ref_items') }}
    inner join {{ ref('day_bounds') }} on valid_from_us > start_us and valid_from_us < end_us - {{ HOUR }}
    group by metric_date, item_id
),

last_arrivals as (
    select metric_date, item_id, max(indexed_us) as last_indexed_us from arrivals
    group by metric_date, item_id
),

changes as (
    select metric_date, count(*) as changed, count(case when last_indexed_us >= last_changed_us then 1 end) as done
    from last_changes
    left join last_arrivals using (metric_date, item_id)
    group by metric_date
),

catalogue as (
    select metric_date, count(case when valid_to_us >= end_us then 1 end) as item_count
    from {{ ref('ref_items') }}
    inner join {{ ref('day_bounds') }} on valid_from_us < end_us and valid_to_us > start_us
    group by metric_date
),

index_times as (
    select min(valid_from_us) as known_us from {{ ref('ref_inputs') }}
    where input = 'indexed_at'
),

totals as (
    select
        served.*,
        peak_qps,
        (end_us - start_us) / {{ SECOND }} as period_seconds,
        item_count,
        coalesce(indexed_items, case when known_us < end_us then 0 end) as indexed_items,
        coalesce(peak_index_rate, case when known_us < end_us then 0 end) as peak_index_rate,
        case when known_us < end_us then coalesce(changed, 0) end as changed_items,
        case when known_us < end_us then coalesce(changed - done, 0) end as unindexed_items,
        index_lag_p50_seconds,
        index_lag_p95_seconds
    from served
    inner join served_peaks using (metric_date)
    inner join {{ ref('day_bounds') }} using (metric_date)
    left join indexed using (metric_date)
    left join indexed_peaks using (metric_date)
    left join changes using (metric_date)
    left join catalogue using (metric_date)
    cross join index_times
)

select *, {{ ratios(table.columns) }} from totals
