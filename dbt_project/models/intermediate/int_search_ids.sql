select
    search_id,
    count(*) > 1 as is_shared,
    min(serp_id) as serp_id,
    min(at_us) as serp_us
from {{ ref('int_pages') }}
group by search_id
