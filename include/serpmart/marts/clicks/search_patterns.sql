-- fct_search with pattern_id, which is NULL for a search with no event, and is_rankable.
select *, clicks is not null and is_unranked is null as is_rankable
from {{ ref('fct_search') }}
left join {{ ref('click_patterns') }} using (first_serp_id)
left join {{ ref('unranked_days') }} using (search_date, surface)
