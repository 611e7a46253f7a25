with timed as (
    select
        *,
        {{ logged_instant() }} as at_us
    from {{ source('workspace', 'raw_impressions') }}
)

select
    row_id,
    search_id,
    surface,
    cast(page as bigint) + 1 - {{ var('first_page') }} as page,
    at_us,
    {{ day_of('at_us') }} as local_day,
    position,
    position_group,
    item_id,
    is_viewed,
    team,
    item_kind,
    propensity,
    unreadable
from timed
