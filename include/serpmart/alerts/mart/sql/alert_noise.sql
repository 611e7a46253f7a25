{{ config(materialized='table') }}
-- A row for each day and surface, with four columns for the nth watched metric.
-- One user's searches are alike, so the variance is summed over users. largest_n is the largest user's part of it.
with days as (
    select
        metric_date,
        {% for total in totals %}
            sum({{ identifier(total.name) }}) as {{ identifier(total.name) }},
        {% endfor %}
        surface
    from {{ ref('alert_users') }}
    group by metric_date, surface
),

residuals as (
    select
        days.metric_date,
        {% for metric in of_searches %}
            {% set top = identifier(metric.numerator or metric.name) %}
            days.{{ top }} as numerator_{{ loop.index }},
            {% if metric.denominator %}
                {% set bottom = identifier(metric.denominator) %}
                days.{{ bottom }} as denominator_{{ loop.index }},
                coalesce(users.{{ top }}, 0)
                - coalesce(users.{{ bottom }}, 0)
                * days.{{ top }}
                / nullif(days.{{ bottom }}, 0) as residual_{{ loop.index }},
            {% else %}
                1 as denominator_{{ loop.index }},
                users.{{ top }} as residual_{{ loop.index }},
            {% endif %}
        {%- endfor %}
        days.surface
    from {{ ref('alert_users') }} as users
    inner join days on users.metric_date = days.metric_date and users.surface = days.surface
)

select
    metric_date,
    {% for metric in of_searches %}
        max(numerator_{{ loop.index }}) as numerator_{{ loop.index }},
        max(denominator_{{ loop.index }}) as denominator_{{ loop.index }},
        sum(residual_{{ loop.index }} * residual_{{ loop.index }}) as variance_{{ loop.index }},
        max(residual_{{ loop.index }} * residual_{{ loop.index }}) as largest_{{ loop.index }},
    {%- endfor %}
    surface
from residuals
group by metric_date, surface
