-- The counted impressions that were clicked, each once.
select distinct search_date, surface, serp_id, position, item_id
from {{ ref('counted_events') }}
where kind = 'click' and is_shown
