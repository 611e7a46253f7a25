select
    serp_id,
    count(*) as logged_items,
    min(slot) as first_slot,
    sum(cast(is_viewed as int)) as viewed_items
from {{ ref('int_logged_slots') }}
group by serp_id
