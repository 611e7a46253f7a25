{{ config(materialized='stored', columns={
    'search_date': 'date', 'surface': 'string', 'query': 'string', 'item_id': 'string', 'impressions': 'bigint',
    'position_sum': 'bigint'
}) }}
-- The items that each of the day's commonest queries typically showed.
with volumes as (
    select search_date, surface, query, sum(pages) as query_pages, count(*) as query_lists, min(serp_id) as query_no
    from {{ ref('shown_lists') }}
    group by search_date, surface, query
),

ordered as (
    -- Without the brackets, Spark reads the minus as part of a name.
    select *, row_number() over by_volume as place, (sum(query_lists) over by_volume) - query_lists as lists_ahead
    from volumes
    window by_volume as (partition by search_date, surface order by query_pages desc, query asc)
),

-- The first limit bounds the rows that are stored, and the second the impressions that are grouped.
queries as (
    select * from ordered
    where
        place <= {{ settings.merchandising.result_queries }}
        and lists_ahead < {{ settings.merchandising.result_lists }}
),

lists as (
    select serp_id, query_no, pages
    from {{ ref('shown_lists') }}
    inner join queries using (search_date, surface, query)
),

pairs as (
    select query_no, item_id, sum(pages) as impressions, sum(pages * position) as position_sum
    from {{ ref('fct_impression') }}
    inner join lists using (serp_id)
    where item_id is not null
    group by query_no, item_id
),

-- Personalised lists show millions of pairs once or twice. Items that tie are kept or left out together, and clicks
-- play no part in the choice, so it doesn't bias the click rates.
levels as (
    select
        query_no,
        impressions,
        sum(count(*)) over (partition by query_no order by impressions desc) as items_shown_as_often
    from pairs
    group by query_no, impressions
),

cutoffs as (
    select query_no, min(impressions) as least_impressions
    from levels
    inner join queries using (query_no)
    where items_shown_as_often <= {{ top_items }} or 2 * impressions >= query_pages
    group by query_no
)

select search_date, surface, query, item_id, impressions, position_sum
from pairs
inner join cutoffs on pairs.query_no = cutoffs.query_no and impressions >= least_impressions
inner join queries on pairs.query_no = queries.query_no
