{{ config(materialized='table') }}
-- A sample of each live ranker's first pages for each judged query.
-- A page's id is a digest, so the lowest ids are a fair sample.
with judged_queries as (
    select distinct metric_date, collection, query from offline_judgments
),

-- Where clicked items are almost never in their lists, the lists don't hold item ids.
unusable as (
    select metric_date as search_date, surface from {{ ref('mart_search_daily') }}
    where item_views is not null and impressions is not null and clicked_impressions is null
),

pages as (
    select
        search_date as metric_date,
        concat(
            coalesce(ranker, 'live'), case when surface = 'search' then '' else concat(' (', surface, ')') end
        ) as "system",
        query,
        serp_id as list_id,
        coalesce(shown_items, 0) as depth
    from {{ ref('ranked_pages') }}
    anti join unusable using (search_date, surface)
    where
        page = 1
        and filters is null
        and (shown_items is not null or is_zero_hit)
        and query in (select judged_queries.query from judged_queries)
),

drawn as (
    select *, row_number() over (partition by metric_date, "system", query order by list_id) as draw from pages
)

select metric_date, collection, "system", 'live' as source, query, list_id, depth
from drawn
inner join judged_queries using (metric_date, query)
where draw <= {{ settings.offline.searches_per_query }}
