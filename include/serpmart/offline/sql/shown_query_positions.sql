{{ config(materialized='stored', columns={
    'search_date': 'date', 'surface': 'string', 'query': 'string', 'item_id': 'string', 'position': 'int',
    'impressions': 'bigint'
}) }}
-- Organic impressions by query, item and position. It depends on no event and no user.
with cells as (
    select pages.query_no, shown.item_id, shown."position", count(*) as impressions
    from {{ ref('fct_impression') }} as shown
    inner join {{ ref('click_model_pages') }} as pages using (serp_id)
    where
        shown."position" <= {{ deepest_position }} and shown.item_id is not null
        and coalesce(shown.item_kind, 'organic') = 'organic'
    group by pages.query_no, shown.item_id, shown."position"
),

pairs as (
    select query_no, item_id, sum(impressions) as pair_impressions from cells
    group by query_no, item_id
),

item_counts as (
    select
        query_no,
        pair_impressions,
        sum(count(*)) over (partition by query_no order by pair_impressions desc) as items_shown_as_often
    from pairs
    group by query_no, pair_impressions
),

-- Personalised lists show millions of pairs once or twice. Those say little, and would make each fit slower than the
-- last. Clicks play no part in this choice, so it doesn't bias the click rates.
kept_pairs as (
    select pairs.query_no, pairs.item_id
    from pairs
    inner join item_counts using (query_no, pair_impressions)
    where item_counts.items_shown_as_often <= {{ top_items }} or pairs.pair_impressions >= {{ least_impressions }}
)

select queries.search_date, queries.surface, queries.query, cells.item_id, cells."position", cells.impressions
from cells
inner join kept_pairs using (query_no, item_id)
inner join {{ ref('click_model_queries') }} as queries using (query_no)
