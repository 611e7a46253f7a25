-- The sums of products in each arm, as of each of as_of_days. A unit seen in two arms has a NULL arm from then on.
-- With `by_cell`, they are also by cell: the segments of a unit's first request.
-- The sums are of one of `parts` groups of units.
with unit_days as (
    select
        greatest(metric_date, {{ literal(first) }}) as since,
        user_id,
        lone_serp_id,
        {% for name in values %}
            sum({{ name }}) as {{ name }},
        {% endfor %}
        {% if by_cell %}
            min(entry) as entry,
        {% endif %}
        min(first_arm) as first_arm,
        max(last_arm) as last_arm
    from unit_rows
    {% if parts > 1 %}
        where abs(coalesce(lone_serp_id, xxhash64(user_id)) % {{ parts }}) = {{ part }}
    {% endif %}
    group by greatest(metric_date, {{ literal(first) }}), user_id, lone_serp_id
),

-- A unit's running totals are valid from one of its days until its next.
running as (
    select
        since,
        lead(since) over (partition by user_id, lone_serp_id order by since) as replaced_on,
        user_id,
        cast(lone_serp_id is not null as int) as lone,
        {% for name in values %}
            sum({{ name }}) over so_far as {{ name }},
        {% endfor %}
        {% if by_cell %}
            substr(min(entry) over so_far, 18) as cell,
        {% endif %}
        case when min(first_arm) over so_far = max(last_arm) over so_far then min(first_arm) over so_far end as arm
    from unit_days
    window so_far as (partition by user_id, lone_serp_id order by since rows unbounded preceding)
),

-- Units with the same two days are summed first, so the work grows with the rows and not with units times days.
spans as (
    select
        since,
        replaced_on,
        {% for product in products %}
            sum(cast({{ product[0] }} as double) * {{ product[1] }}) as p{{ loop.index0 }},
        {% endfor %}
        {% if by_cell %}cell,{% endif %}
        arm
    from running
    {% if has_past %}
        left join unit_past using (user_id)
    {% endif %}
    group by since, replaced_on, {% if by_cell %}cell,{% endif %} arm
)

select
    {% for _ in products %}
        sum(p{{ loop.index0 }}) as p{{ loop.index0 }},
    {% endfor %}
    {% if by_cell %}cell,{% endif %}
    metric_date,
    arm
from as_of_days
inner join spans on since <= metric_date and (replaced_on is null or metric_date < replaced_on)
group by metric_date, {% if by_cell %}cell,{% endif %} arm
