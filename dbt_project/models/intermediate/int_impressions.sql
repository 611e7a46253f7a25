with zero_based as (
    {{ zero_based_groups(ref('stg_impressions')) }}
),

impressions as (
    select
        logged.row_id,
        logged.search_id,
        logged.at_us,
        logged.local_day,
        logged.position + cast(zero_based.local_day is not null as int) as position,
        logged.item_id,
        logged.is_viewed,
        logged.team,
        logged.propensity,
        ids.is_shared,
        ids.serp_id
    from {{ ref('stg_impressions') }} as logged
    left join zero_based
        on logged.position_group = zero_based.position_group and logged.local_day = zero_based.local_day
    left join {{ ref('int_search_ids') }} as ids on logged.search_id = ids.search_id
),

-- Of pages that share an id, an impression's time tells which it is on or, failing that, its position.
undecided as (
    select
        row_id as probe_id,
        search_id,
        at_us is not null as is_timed,
        coalesce(at_us, position - 1) as at_us
    from impressions
    where is_shared
),

shared_pages as (
    select
        pages.serp_id,
        pages.search_id,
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
    inner join (select distinct search_id, is_timed from undecided) as ways on pages.search_id = ways.search_id
),

decided as (
    {{ neighbouring_pages('undecided', 'shared_pages', ['search_id', 'is_timed']) }}
),

on_pages as (
    select
        impressions.*,
        coalesce(decided.before_id, decided.after_id, impressions.serp_id) as page_id
    from impressions
    left join decided on impressions.row_id = decided.probe_id
)

select
    on_pages.row_id,
    on_pages.at_us,
    coalesce(on_pages.local_day, pages.local_day) as local_day,
    pages.serp_id,
    pages.item_count is not null as has_list,
    case
        when pages.item_count is null then on_pages.position
        else {{ slot_in('lists.item_ids', 'on_pages.item_id') }}
    end as slot,
    on_pages.item_id,
    on_pages.is_viewed,
    on_pages.team,
    on_pages.propensity
from on_pages
left join {{ ref('int_pages') }} as pages
    on
        on_pages.page_id = pages.serp_id
        and coalesce({{ in_attribution_window('on_pages.at_us', 'pages.at_us') }}, true)
left join {{ ref('stg_searches') }} as lists on pages.row_id = lists.row_id and lists.item_count > 0
