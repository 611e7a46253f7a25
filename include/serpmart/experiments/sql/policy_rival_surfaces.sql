-- The surfaces that log a propensity and have more than one ranker.
select surface
from {{ ref('fct_serp') }}
where
    surface in (
        select surface from {{ ref('fct_impression') }}
        where propensity > 0
    )
group by surface
having count(distinct coalesce(ranker, '(none)')) > 1
