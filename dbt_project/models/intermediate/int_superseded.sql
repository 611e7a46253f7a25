{% set next_query = "case when not is_failed then coalesce(query, '') end" %}

with followed as (
    select
        serp_id,
        page,
        query,
        ({{ skipping_nulls('lead', 'case when not is_failed then at_us end') }} over in_order) - at_us as until_next_us,
        {{ skipping_nulls('lead', next_query) }} over in_order as next_query
    from {{ ref('int_pages') }}
    where user_id is not null and {{ limit('typing') }} > 0
    window in_order as (partition by user_id, surface order by at_us, search_id, page, query nulls first)
),

replaced as (
    select serp_id
    from followed
    where page = 1 and query <> next_query and until_next_us <= {{ limit('typing') }}
)

select replaced.serp_id
from replaced
anti join {{ ref('int_credits') }} as credits on replaced.serp_id = credits.serp_id and credits.kind is not null
