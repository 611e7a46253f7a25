with ids_in_days as (
    select search_id from {{ ref('stg_impressions') }}
    where {{ is_built('local_day') }}
    union
    select search_id from {{ ref('int_kept_pages') }}
    where {{ is_built('local_day') }}
)

select
    pages.*,
    count(*) over (partition by pages.search_id) > 1 as shares_id
from (
    select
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
    from {{ ref('int_kept_pages') }}
) as pages
semi join ids_in_days on pages.search_id = ids_in_days.search_id
