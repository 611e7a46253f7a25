-- Sums by day, experiment, variant and unit. A failed request is not a search, so requests are summed separately.
with searches as (
    select
        *,
        case when user_id is null then first_serp_id end as lone_serp_id,
        explode(map_keys(experiments)) as experiment
    from {{ ref('scored_searches') }}
),

requests as (
    select
        *,
        case when user_id is null then first_serp_id end as lone_serp_id,
        explode(map_keys(experiments)) as experiment
    from {{ ref('fct_serp') }}
    where not is_bot
),

both_kinds as (
    select
        search_date,
        experiment,
        experiments[experiment] as variant,
        user_id,
        lone_serp_id,
        {% for total in totals %}
            cast(({{ total.per_search }}) as double) as {{ total.name }},
        {% endfor %}
        null as failed_requests,
        null as requests,
        null as exposed_at,
        null as entry
    from searches
    union all
    select
        search_date,
        experiment,
        experiments[experiment] as variant,
        user_id,
        lone_serp_id,
        {% for total in totals %}
            null as {{ total.name }},
        {% endfor %}
        cast(is_failed as int) as failed_requests,
        1 as requests,
        searched_at as exposed_at,
        {{ entry }} as entry
    from requests
)

select
    search_date as metric_date,
    experiment,
    variant,
    user_id,
    lone_serp_id,
    {% for total in totals %}
        sum({{ total.name }}) as {{ total.name }},
    {% endfor %}
    sum(failed_requests) as failed_requests,
    sum(requests) as requests,
    min(exposed_at) as exposed_at,
    min(entry) as entry
from both_kinds
where variant is not null
group by search_date, experiment, variant, user_id, lone_serp_id
