{{ config(materialized='table') }}
-- A row for each user, day and surface, with the totals that the watched metrics are made of.
-- A search with no user counts as a user of its own.
select
    search_date as metric_date,
    {% for total in totals %}
        sum(cast({{ total.per_search }} as double)) as {{ identifier(total.name) }},
    {% endfor %}
    surface
{% if has_ranking %}
    from {{ ref('scored_searches') }}
{% else %}
    from {{ ref('fct_search') }}
{% endif %}
group by search_date, surface, case when user_id is null then first_serp_id else xxhash64(user_id) end
