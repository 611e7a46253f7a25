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
        {% for metric in summed %}
            {% set name = identifier(metric.name) %}
            {% if metric.numerator %}
                {# Days without the numerator are left out: a day before clicks were logged did not have 0 clicks. #}
                cast(sum({{ identifier(metric.numerator) }}) as double) / nullif(
                    sum({{ identifier(metric.denominator) }})
                    filter (where {{ identifier(metric.numerator) }} is not null), 0
                ) as {{ name }},
            {% else %}
                sum({{ name }}) as {{ name }},
            {% endif %}
        {% endfor %}
        period, period_start, surface, count(*) as days
    from days
    group by period, period_start, surface
),

-- Users and orders are counted again only for the periods in which a day changed.
counts as (
    select period, metric_date as period_start, surface, {{ counted_names }}
    from {{ ref('mart_search_period') }}
    where concat(period, ' ', cast(metric_date as string)) not in (
        {% for period in changed %}
            '{{ period.name }} {{ period.start }}'{% if not loop.last %},{% endif %}
        {% endfor %}
    )
    {% for period in recounts %}
        union all
        select '{{ period.name }}' as period, {{ literal(period.start) }} as period_start, surface, {{ counted_names }}
        from {{ recounts[period] }}
    {% endfor %}
)

select
    *,
    period_start as metric_date,
    case period when 'week' then period_start + 6 else last_day(period_start) end as period_end
from sums
left join counts using (period, period_start, surface)
