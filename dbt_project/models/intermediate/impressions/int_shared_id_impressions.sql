-- Of pages that share an id, an impression's surface and page tell which it is on; then its time, else its position.
-- One without a time is tried on each day that has such a page, against the pages within the paging time of that day.
with shared as (
    select * from {{ ref('int_impression_pages') }}
    where shares_id
),

id_days as (
    select distinct
        search_id,
        local_day
    from shared
),

undecided as (
    select
        logged.row_id as probe_id,
        logged.search_id,
        logged.surface,
        logged.page,
        id_days.local_day as tried_day,
        coalesce(logged.at_us, logged.position - 1) as at_us
    from {{ ref('stg_impressions') }} as logged
    semi join id_days as ids on logged.search_id = ids.search_id
    left join id_days on logged.search_id = id_days.search_id and logged.at_us is null
),

ways as (
    select distinct
        search_id,
        surface is not null as has_surface,
        page is not null as has_page,
        tried_day
    from undecided
),

candidates as (
    select
        pages.serp_id,
        pages.search_id,
        case when ways.has_surface then pages.surface end as surface,
        case when ways.has_page then pages.page end as page,
        ways.tried_day,
        case
            when ways.tried_day is null then pages.at_us
            when pages.page = 1 then 0
            else coalesce(
                pages.page_offset,
                cast(pages.page - 1 as bigint) * coalesce(pages.page_size, pages.item_count, 1000000)
            )
        end as at_us,
        cast(pages.at_us as string) || {{ page_order('pages') }} as page_order
    from shared as pages
    inner join ways on pages.search_id = ways.search_id
    where
        ways.tried_day is null
        or ways.tried_day between {{ day_of('pages.at_us - ' ~ limit('paging')) }}
        and {{ day_of('pages.at_us + ' ~ limit('paging')) }}
),

found as (
    {{ neighbouring_pages('undecided', 'candidates', ['search_id', 'surface', 'page', 'tried_day'], ['tried_day']) }}
)

select
    found.probe_id as row_id,
    shared.serp_id
from found
inner join shared on coalesce(found.before_id, found.after_id) = shared.serp_id
where coalesce(found.tried_day = shared.local_day, true)
