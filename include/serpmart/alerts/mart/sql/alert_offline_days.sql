-- Each day on which a system was scored, with the previous day on which it was.
with scored as (
    select
        metric_date,
        collection,
        "system",
        source,
        lag(metric_date) over (partition by collection, "system", source order by metric_date) as against_date
    from {{ ref('mart_offline_daily', first=first, last=last) }}
    -- A sale can reorder the results that are served. It doesn't affect a delivered run.
    where metric = {{ literal(metric) }} and not (source = 'live' and {{ is_in('metric_date', special_days) }})
)

select * from scored
where {{ is_in('metric_date', judged_days) }} and metric_date <= against_date + {{ history_days }}
