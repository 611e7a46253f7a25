{% set is_suggestion = is_in('surface', settings.definitions.suggestion_surfaces) %}
with lists as (
    select * from {{ ref('fct_search') }}
    where {{ is_suggestion }}
),

accepted as (
    select
        lists.search_date, lists.surface, lists.first_serp_id, lists.acting_user_id, lists.searched_at,
        unix_micros(min(clicks.occurred_at)) as click_us
    from {{ ref('fct_interaction') }} as clicks
    inner join lists on clicks.first_serp_id = lists.first_serp_id
    where clicks.kind = 'click' and clicks.is_counted
    group by lists.search_date, lists.surface, lists.first_serp_id, lists.acting_user_id, lists.searched_at
),

candidates as (
    select
        accepted.search_date, accepted.surface, searches.first_serp_id,
        searches.clicks, searches.is_zero_hit, searches.conversions,
        row_number() over (
            partition by accepted.first_serp_id order by searches.searched_at, searches.first_serp_id
        ) as place
    from (
        select * from {{ ref('fct_search') }}
        where not {{ is_suggestion }} and query is not null
    ) as searches
    inner join accepted
        on
            searches.acting_user_id = accepted.acting_user_id and searches.search_date = accepted.search_date
            and searches.searched_at > accepted.searched_at
            and unix_micros(searches.searched_at) - accepted.click_us
            between -{{ seconds_before * SECOND }} and {{ seconds_after * SECOND }}
),

started as (
    select
        {% for metric in of_started %}
            {{ metric.aggregate }} as {{ metric.name }},
        {% endfor %}
        search_date, surface
    from (
        select distinct * from candidates
        where place = 1
    ) as searches
    group by search_date, surface
),

totals as (
    select
        {% for metric in of_started %}
            case
                when started.surface is not null then started.{{ metric.name }}
                when days.clicked_searches = 0 then 0
            end as {{ metric.name }},
        {% endfor %}
        days.metric_date,
        days.surface,
        days.searches as suggestion_lists,
        days.clicked_searches as accepted_lists
    from (
        select * from {{ ref('mart_search_daily') }}
        where {{ is_suggestion }}
    ) as days
    left join started on days.metric_date = started.search_date and days.surface = started.surface
)

select *, {{ ratios(table.columns) }} from totals
