{{ config(materialized='view') }}

with ids_by_day as (
    select
        search_id,
        local_day
    from {{ ref('stg_impressions') }}
    where {{ is_built('local_day') }}
    union
    select
        search_id,
        local_day
    from {{ ref('int_kept_pages') }}
    where {{ is_built('local_day') }}
)

select
    {{ as_date('ids.local_day') }} as built_date,
    pages.local_day,
    pages.at_us,
    pages.row_id,
    pages.serp_id,
    pages.twin_number,
    pages.search_id,
    pages.surface,
    pages.query,
    pages.page,
    pages.page_size,
    pages.page_offset,
    pages.item_count
from {{ ref('int_kept_pages') }} as pages
inner join ids_by_day as ids on pages.search_id = ids.search_id
where
    pages.at_us + {{ limit('attribution') }} + {{ limit('clock_skew') }} + {{ limit('paging') }}
    >= {{ start_of('ids.local_day') }}
    and pages.at_us - {{ limit('clock_skew') }} - {{ limit('paging') }} < {{ start_of('ids.local_day + 1') }}
