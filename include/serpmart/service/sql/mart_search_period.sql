with days as (
    select
        *,
        cast(case period
            when 'week' then date_trunc('week', metric_date) else date_trunc('month', metric_date)
        end as date) as period_start
    from {{ ref('mart_search_daily') }}
    cross join (values ('week'), ('month')) as periods (period)
),

sums as (
    select
        {% for metric in sums %}
            sum({{ identifier(metric.name) }}) as {{ identifier(metric.name) }},
        {% endfor %}
        -- A rate leaves out days with no numerator: a day before clicks were logged is not a day with 0 clicks.
        {% for rate in rates %}
            cast(sum({{ identifier(rate.numerator) }}) as double) / nullif(
                sum({{ identifier(rate.denominator) }}) filter (where {{ identifier(rate.numerator) }} is not null), 0
            ) as {{ identifier(rate.name) }},
        {% endfor %}
        period, period_start, surface, count(*) as days
    from days
    group by period, period_start, surface
),

-- Users and orders are counted again only for the periods in which a day changed.
counts as (
    select period, metric_date as period_start, surface, {{ counted | join(", ") }}
    from {{ ref('mart_search_period') }}
    where
        true
        {% for period in changed %}
            and not (period = '{{ period.name }}' and metric_date = {{ literal(period.start) }})
        {% endfor %}
    {% for period in recounts %}
        union all
        select '{{ period.name }}' as period, {{ literal(period.start) }} as period_start, *
        from {{ recounts[period] }}
    {% endfor %}
)

select
    *,
    period_start as metric_date,
    case period when 'week' then period_start + 6 else last_day(period_start) end as period_end
from sums
left join counts using (period, period_start, surface)
