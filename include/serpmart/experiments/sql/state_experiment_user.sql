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

search_sums as (
    select
        {% for total in totals %}
            sum(cast(({{ total.per_search }}) as double)) as {{ total.name }},
        {% endfor %}
        search_date, experiment, experiments[experiment] as variant, user_id, lone_serp_id
    from searches
    group by search_date, experiment, experiments[experiment], user_id, lone_serp_id
),

request_sums as (
    select
        search_date, experiment, experiments[experiment] as variant, user_id, lone_serp_id,
        count(case when is_failed then 1 end) as failed_requests,
        count(*) as requests,
        min(searched_at) as exposed_at,
        min({{ entry }}) as entry
    from requests
    group by search_date, experiment, experiments[experiment], user_id, lone_serp_id
)

select
    {% for total in totals %}
        searches.{{ total.name }},
    {% endfor %}
    requests.*,
    requests.search_date as metric_date
from request_sums as requests
left join search_sums as searches
    on
        requests.search_date = searches.search_date and requests.experiment = searches.experiment
        and requests.variant = searches.variant and requests.user_id is not distinct from searches.user_id
        and requests.lone_serp_id is not distinct from searches.lone_serp_id
where requests.variant is not null
