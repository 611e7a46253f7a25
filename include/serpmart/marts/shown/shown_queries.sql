{{ config(materialized='table') }}
-- A number for each day, surface and query. Grouping by one number is faster than by three columns.
select search_date, surface, query, cast(row_number() over (order by min(serp_id)) as int) as query_number
from {{ ref('shown_lists') }}
group by search_date, surface, query
