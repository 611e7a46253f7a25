with zero_based as (
    {{ zero_based_groups(ref('stg_impressions')) }}
),

matched as (
    select
        logged.*,
        pages.serp_id,
        pages.row_id as list_row_id,
        pages.at_us as page_us,
        pages.local_day as page_day,
        pages.item_count is not null as has_list
    from {{ ref('stg_impressions') }} as logged
    left join {{ ref('int_impression_pages') }} as sole on logged.search_id = sole.search_id and not sole.shares_id
    left join {{ ref('int_shared_id_impressions') }} as decided on logged.row_id = decided.row_id
    left join {{ ref('int_impression_pages') }} as pages
        on
            coalesce(sole.serp_id, decided.serp_id) = pages.serp_id
            and coalesce({{ in_attribution_window('logged.at_us', 'pages.at_us') }}, true)
    where pages.serp_id is not null or {{ is_built('logged.local_day') }}
),

lists as (
    select lists.*
    from {{ ref('stg_result_lists') }} as lists
    semi join {{ ref('int_impression_pages') }} as pages on lists.row_id = pages.row_id and pages.item_count > 0
)

select
    matched.row_id,
    matched.at_us,
    coalesce(matched.local_day, matched.page_day) as local_day,
    matched.page_us,
    matched.serp_id,
    matched.has_list,
    case
        when matched.has_list then {{ slot_in('lists.item_ids', 'matched.item_id') }}
        else matched.position + cast(zero_based.local_day is not null as int)
    end as slot,
    matched.item_id,
    matched.is_viewed,
    matched.team,
    matched.item_kind,
    matched.propensity,
    matched.unreadable
from matched
left join zero_based
    on matched.position_group = zero_based.position_group and matched.local_day = zero_based.local_day
left join lists on matched.list_row_id = lists.row_id
