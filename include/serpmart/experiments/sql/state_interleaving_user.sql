-- Team-draft credit by day, unit and pair of teams. `rival` is the later of the two by name.
with teams as (
    select
        first_serp_id,
        team,
        count(*) as shown,
        min(position) as top_position,
        count(*) filter (where is_clicked) as clicks
    from {{ ref('fct_impression') }}
    inner join (select serp_id, first_serp_id from {{ ref('fct_serp') }}) as pages using (serp_id)
    where team is not null and is_counted
    group by first_serp_id, team
),

interleaved as (
    select
        search_date,
        first_serp_id,
        user_id,
        case when user_id is null then first_serp_id end as lone_serp_id,
        experiments
    from {{ ref('fct_search') }}
    where first_serp_id in (select first_serp_id from teams)
),

labels as (
    select *, explode(map_keys(experiments)) as experiment from interleaved
),

variants as (
    select search_date, experiment, count(distinct experiments[experiment]) as variants
    from labels
    group by search_date, experiment
),

-- A search may be in A/B tests too. Those have several variants, so the teams belong to the experiment with one.
owners as (
    select first_serp_id, experiment
    from labels
    inner join variants using (search_date, experiment)
    where variants <= 1 or cardinality(experiments) = 1
)

select
    search_date as metric_date,
    coalesce(experiment, '(unnamed)') as experiment,
    user_id,
    lone_serp_id,
    one.team,
    other.team as rival,
    count(*) as searches,
    sum(cast(one.clicks > other.clicks as int)) as team_wins,
    sum(cast(one.clicks < other.clicks as int)) as rival_wins,
    sum(cast(one.clicks + other.clicks > 0 as int)) as clicked,
    sum(cast(one.top_position < other.top_position as int)) as team_firsts,
    sum(cast(one.top_position > other.top_position as int)) as rival_firsts,
    sum(one.shown) as team_shown,
    sum(other.shown) as rival_shown
from interleaved
left join owners on interleaved.first_serp_id = owners.first_serp_id
inner join teams as one on interleaved.first_serp_id = one.first_serp_id
inner join teams as other on interleaved.first_serp_id = other.first_serp_id and one.team < other.team
group by search_date, coalesce(experiment, '(unnamed)'), user_id, lone_serp_id, one.team, other.team
