-- Each watched metric of each surface and of the whole system, then of the larger segments.
with wholes as (
    {% for metric in of_searches %}
        select
            metric_date,
            surface,
            {{ literal(metric.name) }} as metric,
            numerator_{{ loop.index }} as numerator,
            cast(denominator_{{ loop.index }} as double) as denominator,
            variance_{{ loop.index }} as variance,
            largest_{{ loop.index }} as largest
        from {{ ref('alert_noise') }}
        {% if of_system or not loop.last %}union all{% endif %}

    {% endfor %}
    {% for metric in of_system %}
        {% set top = 'cast(' ~ identifier(metric.numerator or metric.name) ~ ' as double)' %}
        select
            metric_date,
            '' as surface,
            {{ literal(metric.name) }} as metric,
            {{ top }} as numerator,
            cast({{ metric.denominator or 1 }} as double) as denominator,
            {% if metric.unit in ('milliseconds', 'seconds') %}
                -- A high percentile of n skewed times has a relative error of about 2 ÷ √n.
                4 * {{ top }} * {{ top }}
                / nullif({{ 'indexed_items' if metric.needs == Need.INDEX_TIMES else 'requests' }}, 0) as variance,
            {% else %}
        {{ top }} as variance,
        {% endif %}
            cast(null as double) as largest
        from {{ ref('mart_system_daily') }}
        {% if not loop.last %}union all{% endif %}

    {% endfor %}
),

{% if by_segment %}
    segments as (
        {% for metric in by_segment %}
            select
                metric_date,
                surface,
                {{ literal(metric.name) }} as metric,
                segment_name,
                segment_value,
                sum({{ metric.numerator }}) as numerator,
                sum({{ metric.denominator }}) as denominator
            from {{ ref('mart_segment_daily') }}
            where segment_name <> 'query_band'
            group by metric_date, surface, segment_name, segment_value
            {# A query that found nothing has no top category, so hit counts are not watched by category. #}
            {% if metric.needs != Need.HITS_OR_LISTS %}
                union all
                select
                    metric_date,
                    surface,
                    {{ literal(metric.name) }} as metric,
                    'top_category' as segment_name,
                    top_category as segment_value,
                    sum({{ metric.numerator }}) as numerator,
                    sum({{ metric.denominator }}) as denominator
                from {{ ref('mart_query_daily') }}
                where top_category is not null
                group by metric_date, surface, top_category
            {% endif %}
            {% if not loop.last %}union all{% endif %}

        {% endfor %}
    ),

    ranked as (
        select
            *,
            row_number() over (
                partition by metric_date, surface, metric, segment_name order by denominator desc, segment_value asc
            ) as place
        from segments
        where denominator >= 100
    ),
{% endif %}

-- How many times larger the surface's variance is than that of independent searches, without its largest user.
design_effects as (
    select *, (variance - largest) / nullif(numerator * (1 - numerator / denominator), 0) as design_effect
    from wholes
    where denominator > 0
)

select metric_date, surface, '' as subject, metric, numerator, denominator, variance
from wholes
where numerator is not null and denominator <> 0
{% if by_segment %}
    union all
    -- A segment is taken to have the surface's design effect, and to hold its largest user.
    select
        ranked.metric_date,
        ranked.surface,
        ranked.segment_name || '=' || ranked.segment_value as subject,
        ranked.metric,
        cast(ranked.numerator as double) as numerator,
        cast(ranked.denominator as double) as denominator,
        greatest(coalesce(whole.design_effect, 1), 1) * ranked.numerator * (1 - ranked.numerator / ranked.denominator)
        + whole.largest as variance
    from ranked
    inner join design_effects as whole
        on ranked.metric_date = whole.metric_date and ranked.surface = whole.surface and ranked.metric = whole.metric
    where ranked.place <= 20 and ranked.denominator < whole.denominator and ranked.numerator is not null
{% endif %}
