-- The distinct users and orders from `first` to `last`, by surface.
{% if first == last %}
    select surface, {{ user_metrics | join(", ", "name") }}, orders
    from {{ ref('mart_search_daily', first=first, last=last) }}
{% else %}
    with marks as (
        select
            {% for metric in user_metrics %}
                bool_or({{ metric.name }}) as {{ metric.name }},
            {% endfor %}
            surface, user_id
        from {{ ref('state_user_day', first=first, last=last) }}
        group by surface, user_id
    ),

    users as (
        select
            {% for metric in user_metrics %}
                {{ metric.count_marked("user_id") }} as {{ metric.name }},
            {% endfor %}
            surface
        from marks
        group by surface
    ),

    placed_orders as (
        select distinct surface, user_id, {{ order_key(settings) }} as order_key
        from {{ ref('fct_conversion', first=first, last=last) }}
        where is_counted
    ),

    order_counts as (
        select surface, count(*) as placed from placed_orders
        group by surface
    ),

    known_orders as (
        select distinct surface, true as is_known
        from {{ ref('mart_search_daily', first=first, last=last) }}
        where orders is not null
    )

    select surface, {{ user_metrics | join(", ", "name") }}, case when is_known then coalesce(placed, 0) end as orders
    from users
    left join order_counts using (surface)
    left join known_orders using (surface)
{% endif %}
