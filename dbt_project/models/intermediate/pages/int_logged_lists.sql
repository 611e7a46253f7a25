select
    serp_id,
    count(*) as logged_items,
    min(slot) as first_slot,
    sum(cast(is_viewed as int)) as viewed_items,
    bit_xor({{ row_hash(['slot', 'item_id', 'is_viewed', 'team', 'item_kind', 'propensity']) }}) as slots_key
from {{ ref('int_logged_slots') }}
group by serp_id
