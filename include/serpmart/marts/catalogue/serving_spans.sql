{{ config(materialized='table') }}
-- When each day's first and last pages were served.
select search_date, unix_micros(min(searched_at)) as first_us, unix_micros(max(searched_at)) as last_us
from {{ ref('fct_serp') }}
group by search_date
