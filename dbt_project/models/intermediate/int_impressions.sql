with zero_based as (
    {{ zero_based_groups(ref('stg_impressions')) }}
),

-- Of pages that share an id, an impression's surface and page tell which it is on; then its time, else its position.
undecided as (
    select
        logged.row_id as probe_id,
        logged.search_id,
        logged.surface,
        logged.page,
        logged.at_us is not null as is_timed,
        coalesce(logged.at_us, logged.position - 1) as at_us
    from {{ ref('stg_impressions') }} as logged
    semi join {{ ref('int_reused_ids') }} as reused on logged.search_id = reused.search_id
),

ways as (
    select distinct
        search_id,
        surface is not null as has_surface,
        page is not null as has_page,
        is_timed
    from undecided
),

shared_pages as (
    select
        pages.serp_id,
        pages.search_id,
        case when ways.has_surface then pages.surface end as surface,
        case when ways.has_page then pages.page end as page,
        ways.is_timed,
        case
            when ways.is_timed then pages.at_us
            when pages.page = 1 then 0
            else coalesce(
                pages.page_offset,
                cast(pages.page - 1 as bigint) * coalesce(pages.page_size, pages.item_count, 1000000)
            )
        end as at_us,
        cast(pages.at_us as string) || {{ page_order('pages') }} as page_order
    from {{ ref('int_pages') }} as pages
    inner join ways on pages.search_id = ways.search_id
),

decided as (
    {{ neighbouring_pages('undecided', 'shared_pages', ['search_id', 'surface', 'page', 'is_timed']) }}
)

select
    logged.row_id,
    logged.at_us,
    coalesce(logged.local_day, pages.local_day) as local_day,
    pages.serp_id,
    pages.item_count is not null as has_list,
    case
        when pages.item_count is null then logged.position + cast(zero_based.local_day is not null as int)
        else {{ slot_in('pages.item_ids', 'logged.item_id') }}
    end as slot,
    logged.item_id,
    logged.is_viewed,
    logged.team,
    logged.propensity,
    logged.unreadable
from {{ ref('stg_impressions') }} as logged
left join zero_based on logged.position_group = zero_based.position_group and logged.local_day = zero_based.local_day
left join {{ ref('int_sole_pages') }} as sole on logged.search_id = sole.search_id
left join decided on logged.row_id = decided.probe_id
left join {{ ref('int_pages') }} as pages
    on
        coalesce(sole.serp_id, decided.before_id, decided.after_id) = pages.serp_id
        and coalesce({{ in_attribution_window('logged.at_us', 'pages.at_us') }}, true)
