-- Rows that add up to each unit's totals: the saved totals, then the searches and purchases from `first` to `last`.
-- All of a unit's purchases count, because a variant can win credit from another surface without selling more.
{% set user_days = ref('state_experiment_user', first=first, last=last) %}
with pages as (
    select
        serp_id,
        user_id,
        case when user_id is null then first_serp_id end as lone_serp_id,
        case when not is_bot and experiments[{{ literal(run.name) }}] is not null then searched_at end as exposed_at
    from {{ ref('fct_serp', first=first_page_day, last=last) }}
    where serp_id in (
        select serp_id from experiment_order_lines
        where not is_buyer_exposed
    )
),

-- A purchase counts for its buyer. If the buyer is not in the experiment, it counts for the unit that searched.
owned_lines as (
    select
        order_lines.metric_date,
        order_lines.order_key,
        order_lines.revenue,
        case when is_buyer_exposed then order_lines.user_id else pages.user_id end as user_id,
        case when not is_buyer_exposed then pages.lone_serp_id end as lone_serp_id
    from experiment_order_lines as order_lines
    left join pages on order_lines.serp_id = pages.serp_id
    left join experiment_exposures as searcher on pages.user_id = searcher.user_id
    where is_buyer_exposed or coalesce(searcher.exposed_at, pages.exposed_at) <= occurred_at
),

-- An order counts on the day of its first line.
order_days as (
    select
        metric_date,
        user_id,
        lone_serp_id,
        count(*) as conversions,
        cast(row_number() over (partition by user_id, lone_serp_id, order_key order by metric_date) = 1 as int)
            as orders,
        sum(revenue) as revenue
    from owned_lines
    group by metric_date, user_id, lone_serp_id, order_key
)

select
    through_date as metric_date,
    user_id,
    lone_serp_id,
    {% for name in sums %}
        {{ name }},
    {% endfor %}
    all_conversions,
    all_orders,
    all_revenue,
    entry,
    first_arm,
    last_arm
from saved_totals
where first_arm is not null
union all
select
    metric_date,
    user_id,
    lone_serp_id,
    {% for name in sums %}
        {{ name }},
    {% endfor %}
    -- A unit that bought nothing has 0 where the logs have purchases, and NULL where they do not.
    0 * conversions as all_conversions,
    0 * orders as all_orders,
    0 * revenue as all_revenue,
    entry,
    variant as first_arm,
    variant as last_arm
from {{ user_days }}
where experiment = {{ literal(run.name) }}
{% if has_rows(user_days ~ ' where entry is null') %}
-- Days that an earlier release built have no entry.
    union all
    select
        search_date as metric_date,
        user_id,
        case when user_id is null then first_serp_id end as lone_serp_id,
        {% for name in sums %}
            null as {{ name }},
        {% endfor %}
        null as all_conversions,
        null as all_orders,
        null as all_revenue,
        {{ entry }} as entry,
        null as first_arm,
        null as last_arm
    from {{ ref('fct_serp', first=first, last=last) }}
    where not is_bot and experiments[{{ literal(run.name) }}] is not null
{% endif %}
union all
select
    metric_date,
    user_id,
    lone_serp_id,
    {% for name in sums %}
        null as {{ name }},
    {% endfor %}
    conversions as all_conversions,
    orders as all_orders,
    revenue as all_revenue,
    null as entry,
    null as first_arm,
    null as last_arm
from order_days
where metric_date >= {{ literal(first) }}
