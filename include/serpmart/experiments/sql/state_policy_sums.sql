with rankers as (
    select distinct search_date, surface, ranker as other from {{ ref('policy_impressions') }}
),

filled as (
    select search_date, surface, query, position, ranker as other, count(*) as slots
    from {{ ref('policy_impressions') }}
    group by search_date, surface, query, position, ranker
),

placed as (
    select search_date, surface, query, position, item_id, ranker as other, count(*) as times
    from {{ ref('policy_impressions') }}
    group by search_date, surface, query, position, item_id, ranker
),

-- Another ranker's chance is how often it put the item in that position for that query, that day.
chances as (
    select
        search_date,
        surface,
        ranker,
        user_id,
        lone_serp_id,
        click,
        propensity,
        concat('ranker:', other) as policy,
        coalesce(times, 0) / cast(slots as double) as chance
    from {{ ref('policy_logged') }}
    inner join rankers using (search_date, surface)
    left join filled using (search_date, surface, query, position, other)
    left join placed using (search_date, surface, query, position, item_id, other)
    where other <> ranker
    {% for name in policies %}
        union all
        select
            search_date,
            surface,
            ranker,
            user_id,
            lone_serp_id,
            click,
            propensity,
            {{ literal(name) }} as policy,
            cast(({{ policies[name] }}) as double) as chance
        from {{ ref('policy_logged') }}
    {% endfor %}
),

units as (
    select
        search_date,
        surface,
        ranker,
        policy,
        count(*) as logged,
        count(weight) as covered,
        sum(case when weight is not null then click end) as clicked,
        sum(weight) as weights,
        sum(weight * weight) as squared_weights,
        sum(weight * click) as weighted_clicks
    from (select *, case when chance between 0 and 1 then chance / propensity end as weight from chances) as weighted
    group by search_date, surface, ranker, policy, user_id, lone_serp_id
)

select
    search_date as metric_date,
    surface,
    ranker as logged_ranker,
    {% for product in products %}
        sum(cast({{ product[0] }} as double) * {{ product[1] }}) as p{{ loop.index0 }},
    {% endfor %}
    policy
from units
group by search_date, surface, ranker, policy
