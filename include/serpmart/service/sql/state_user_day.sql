-- Each metric's column says whether that metric counts the user, or is NULL if that is unknown.
select
    {% for metric in user_metrics %}
        bool_or({{ metric.is_counted }}) as {{ metric.name }},
    {% endfor %}
    search_date as metric_date,
    surface,
    acting_user_id as user_id
from {{ ref('fct_search') }}
group by search_date, surface, acting_user_id
