-- For each figure, the users who searched on all of its days.
-- A set of days is held as bits in a few integers, called words, so nothing is sorted.
with day_bits as (
    select *
    from (
        values
        {% for day in day_bits %}
            ({{ literal(day) }}, {{ day_bits[day] | join(", ") }}){% if not loop.last %},{% endif %}
        {% endfor %}
    ) as bits (metric_date, {{ words | join(", ") }})
),

wanted as (
    select *
    from (
        values
        {% for figure in figure_bits %}
            ({{ literal(figure[0]) }}, {{ figure[1] }}, '{{ figure[2] }}', {{ figure_bits[figure] | join(", ") }})
            {% if not loop.last %},{% endif %}
        {% endfor %}
    ) as bits (metric_date, n_days, figure, {{ words | join(", ") }})
),

{% set user_days = ref('state_user_day', first=day_bits | min, last=day_bits | max) %}
users as (
    select
        {% for word in words %}
            bit_or(cast({{ word }} as bigint)) as {{ word }},
        {% endfor %}
        surface
    from {{ user_days }}
    inner join day_bits using (metric_date)
    where
        search_users
        and user_id in (
            select user_id from {{ user_days }}
            where {{ is_in("metric_date", restated_days) }}
        )
    group by surface, user_id
)

select metric_date, surface, n_days, figure, count(*) as users
from users
inner join wanted
    on
        true
        {% for word in words %}
            and (users.{{ word }} & wanted.{{ word }}) = wanted.{{ word }}
        {% endfor %}
group by metric_date, surface, n_days, figure
