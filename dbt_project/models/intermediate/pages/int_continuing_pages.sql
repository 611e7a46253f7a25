with logged as (
    select
        xxhash64(session_id) as actor,
        true as is_logged,
        at_us,
        serp_id,
        coalesce(
            at_us - lag(at_us) over (partition by xxhash64(session_id) order by at_us) > {{ limit('day') }}, true
        ) as is_after_gap
    from {{ ref('int_pages') }}
    where session_id is not null
),

derived as (
    select
        timeline.user_key as actor,
        false as is_logged,
        timeline.at_us,
        case when timeline.is_serp and logged.serp_id is null then timeline.row_key end as serp_id,
        timeline.is_after_gap
    from {{ ref('int_timeline') }} as timeline
    left join logged on timeline.row_key = logged.serp_id
    where timeline.is_after_gap or (timeline.is_serp and logged.serp_id is null)
),

chained as (
    select
        at_us,
        serp_id,
        is_after_gap,
        max(case when is_after_gap then at_us end) over (partition by actor, is_logged order by at_us) as chain_us
    from (
        select * from logged
        union all
        select * from derived
    ) as activity
)

select
    serp_id,
    -- After 24 hours a chain is cut, and then at each midnight, so that no day depends on how long ago it began.
    case
        when at_us - chain_us < {{ limit('day') }} then chain_us
        else greatest(chain_us + {{ limit('day') }}, {{ start_of(day_of('at_us')) }})
    end as session_us
from chained
where serp_id is not null and not is_after_gap
