{{ config(materialized='table') }}
-- Each query's best rewrite. The next query is often about something else, so several users must agree on it.
with pairs as (
    select surface, query, next_query, sum(reformulations) as tries, sum(successful_reformulations) as successes
    from {{ ref('mart_reformulation_daily', first=first, last=last) }}
    where query in (select query from {{ ref('work_problems') }}) and next_query <> ''
    group by surface, query, next_query
),

ranked as (
    select
        *,
        sum(tries) over (partition by surface, query) as all_tries,
        row_number() over (partition by surface, query order by successes desc, tries desc, next_query asc) as place
    from pairs
)

select surface, query, next_query as rewrite, tries as rewrite_searches, successes as rewrite_clicked_searches
from ranked
where place = 1 and coalesce(successes > 0, true) and tries >= least(all_tries, 2) and tries * 5 >= all_tries
