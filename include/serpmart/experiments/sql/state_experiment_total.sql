-- Each unit's totals in one run. A user who has only a past has no arm yet.
with totals as (
    select
        user_id,
        lone_serp_id,
        {% for name in values %}
            sum({{ name }}) as {{ name }},
        {% endfor %}
        min(entry) as entry,
        min(first_arm) as first_arm,
        max(last_arm) as last_arm
    from unit_rows
    group by user_id, lone_serp_id
)

select
    *,
    {{ literal(stored_on) }} as metric_date,
    {{ literal(digest) }} as run_digest,
    {{ literal(through) }} as through_date
from totals
left join experiment_exposures using (user_id)
full join unit_past using (user_id)
