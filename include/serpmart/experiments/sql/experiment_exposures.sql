-- When each user made their first request in the experiment, up to `last`.
{% set user_days = ref('state_experiment_user', first=first, last=last) %}
with exposures as (
    select user_id, exposed_at from saved_totals
    union all
    select user_id, exposed_at from {{ user_days }}
    where experiment = {{ literal(run.name) }}
    {% if has_rows(user_days ~ ' where exposed_at is null') %}
    -- Days that an earlier release built have no exposed_at.
        union all
        select user_id, searched_at as exposed_at from {{ ref('fct_serp', first=first, last=last) }}
        where not is_bot and experiments[{{ literal(run.name) }}] is not null
    {% endif %}
)

select user_id, min(exposed_at) as exposed_at
from exposures
where user_id is not null
group by user_id
