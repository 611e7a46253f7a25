{# As typed: a space after a word is a keystroke too, though the query compares as the same. #}
{% set next_query = "case when not is_failed then coalesce(query_raw, '') end" %}

with bursts as (
    select pages.*
    from {{ ref('int_pages') }} as pages
    semi join {{ ref('int_timeline') }} as timeline on pages.serp_id = timeline.row_key and timeline.is_in_burst
    where {{ limit('typing') }} > 0
),

followed as (
    select
        serp_id,
        page,
        query,
        query_raw,
        ({{ skipping_nulls('lead', 'case when not is_failed then at_us end') }} over in_order) - at_us as until_next_us,
        {{ skipping_nulls('lead', next_query) }} over in_order as next_query,
        -- Times without seconds can't show typing.
        bool_or({{ has_seconds('at_us') }}) over (partition by user_id, surface, local_day) as has_seconds
    from bursts
    window in_order as (partition by user_id, surface order by at_us, search_id, page, query nulls first, twin_number)
),

replaced as (
    select serp_id
    from followed
    where
        page = 1 and query is not null and query_raw <> next_query
        and until_next_us <= {{ limit('typing') }} and {{ is_measured('until_next_us') }} and has_seconds
),

acted_on as (
    select credits.serp_id
    from {{ ref('int_credits') }} as credits
    semi join replaced on credits.serp_id = replaced.serp_id
    where credits.kind is not null
)

select replaced.serp_id
from replaced
anti join acted_on on replaced.serp_id = acted_on.serp_id
