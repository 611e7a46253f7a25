{{ config(materialized='table') }}
-- The days on which some search, on any surface, has a query.
select distinct search_date, true as has_queries
from {{ ref('fct_search') }}
where query <> ''
