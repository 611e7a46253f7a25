with pages as (
    select distinct
        local_day,
        at_us,
        row_id,
        serp_id,
        twin_number,
        search_id,
        surface,
        query,
        page,
        page_size,
        page_offset,
        item_count
    from {{ ref('int_nearby_pages') }}
)

select
    *,
    count(*) over (partition by search_id) > 1 as shares_id
from pages
