-- The days and surfaces whose clicked items are almost never in their lists. They have no clicked_impressions.
select search_date, surface
from {{ ref('fct_search') }}
where clicks is not null and impressions is not null
group by search_date, surface
having count(clicked_impressions) = 0
