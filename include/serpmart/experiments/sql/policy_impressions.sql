-- The impressions of the surfaces that log a propensity, with what a policy's SQL can use.
select
    shown.search_date,
    shown.surface,
    position,
    item_id,
    propensity,
    cast(is_clicked as int) as click,
    user_id,
    case when user_id is null then first_serp_id end as lone_serp_id,
    coalesce(query, '') as query,
    segments,
    coalesce(ranker, '(none)') as ranker
from {{ ref('fct_impression') }} as shown
inner join {{ ref('fct_serp') }} using (serp_id)
where
    shown.is_counted
    and is_clicked is not null
    and shown.surface in (
        select surface from {{ ref('fct_impression') }}
        where propensity > 0
    )
