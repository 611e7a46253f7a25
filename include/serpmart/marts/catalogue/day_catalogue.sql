-- Each item that was live at some time in each day, in its last version of that day.
with items as (
    select * from {{ ref('ref_items') }} left join {{ ref('next_versions') }} using (item_id, valid_from_us)
)

select days.*, items.*
from items
inner join {{ ref('day_bounds') }} as days
    on valid_from_us < end_us and valid_to_us > start_us and coalesce(next_us, end_us) >= end_us
