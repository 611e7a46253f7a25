-- The rows that Python judged (judged_rows), and the faults that need no forecast.
with blocked_items as (
    select
        metric_date,
        surface,
        coalesce(sum(ng_impressions), 0) as counted,
        coalesce(sum(uncounted_ng_impressions), 0) as uncounted
    from {{ ref('mart_blocked_item_daily', first=first, last=last) }}
    group by metric_date, surface
),

faults as (
    select
        metric_date,
        'blocked_item' as kind,
        surface,
        '' as subject,
        case when counted > 0 then 'ng_impressions' else 'uncounted_ng_impressions' end as metric,
        cast(case when counted > 0 then counted else uncounted end as double) as "value",
        0 as expected
    from blocked_items
    union all
    select
        metric_date,
        'sample_ratio' as kind,
        '' as surface,
        experiment as subject,
        'srm_p_value' as metric,
        min(srm_p_value) as "value",
        null as expected
    from {{ ref('mart_experiment_daily', first=first, last=last) }}
    -- An ended test still gets rows while its purchases come in. Alert only on the days on which it was logged.
    semi join {{ ref('state_experiment_arm', first=first, last=last) }} using (metric_date, experiment)
    where verdict = 'sample_ratio_mismatch'
    group by metric_date, experiment
),

all_rows as (
    select
        cast(metric_date as date) as metric_date,
        kind,
        surface,
        subject,
        metric,
        "value",
        expected,
        status,
        expected_low,
        expected_high,
        z_score,
        baseline_days,
        cast(against_date as date) as against_date
    from judged_rows
    union all
    select
        *,
        'alert' as status,
        null as expected_low,
        null as expected_high,
        null as z_score,
        null as baseline_days,
        null as against_date
    from faults
    where {{ is_in('metric_date', judged_days) }}
)

select
    *,
    status = 'alert' as is_alert,
    ("value" - expected) / nullif(abs(expected), 0) as relative_change,
    case
        {% for day in judged_days %}
            when metric_date = {{ literal(day) }} then {{ literal(settings.alerts.special_day(day)) }}
        {% endfor %}
    end as special_day,
    {{ is_in('metric_date', final_days) }} as is_final
from all_rows
