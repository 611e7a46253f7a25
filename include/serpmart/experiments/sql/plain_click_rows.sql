-- What searches that were not interleaved would add to an interleaving test.
-- An odd number of clicked items can't be a tie. An even number is one about half of the time.
with searches as (
    select *, greatest(clicked_impressions, least(clicks, 1)) as clicked_items
    from {{ ref('fct_search') }}
    where experiments is not null and clicks is not null
)

select
    search_date as metric_date,
    user_id,
    case when user_id is null then first_serp_id end as lone_serp_id,
    'all' as first_arm,
    'all' as last_arm,
    least(clicked_items, 1) as clicked,
    case when clicked_items = 0 then 0 when clicked_items % 2 = 1 then 1 else 0.5 end as decisive
from searches
