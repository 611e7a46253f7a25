{# As typed: a space after a word is a keystroke too, though the query compares as the same. #}
{% set typed = "coalesce(query_raw, '') || cast(masked_key as string)" %}

with bursts as (
    select pages.*
    from {{ ref('int_pages') }} as pages
    semi join {{ ref('int_timeline') }} as timeline on pages.serp_id = timeline.row_key and timeline.is_in_burst
    where
        {{ limit('typing') }} > 0 and {{ near_built('pages.at_us', back=['paging', 'typing'], ahead=['typing']) }}
        and pages.seed_item_id is null and not {{ is_one_of('pages.surface', var('recommendation_surfaces')) }}
),

followed as (
    select
        serp_id,
        page,
        query,
        {{ typed }} as typed,
        ({{ skipping_nulls('lead', 'case when not is_failed then at_us end') }} over in_order) - at_us as until_next_us,
        {{ skipping_nulls('lead', 'case when not is_failed then ' ~ typed ~ ' end') }} over in_order as next_typed,
        -- Times without seconds can't show typing.
        bool_or({{ has_seconds('at_us') }}) over (
            partition by user_id, surface order by at_us
            range between {{ limit('typing') }} preceding and {{ limit('typing') }} following
        ) as has_seconds
    from bursts
    window in_order as (partition by user_id, surface order by at_us, search_id, page, query nulls first, twin_number)
),

replaced as (
    select serp_id
    from followed
    where
        page = 1 and query is not null and typed <> next_typed
        and until_next_us <= {{ limit('typing') }} and {{ is_measured('until_next_us') }} and has_seconds
),

acted_on as (
    select credits.serp_id
    from {{ ref('int_credited_events') }} as credits
    semi join replaced on credits.serp_id = replaced.serp_id
    where credits.kind is not null
)

select replaced.serp_id
from replaced
anti join acted_on on replaced.serp_id = acted_on.serp_id
