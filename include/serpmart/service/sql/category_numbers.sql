{{ config(materialized='table') }}
-- The categories, numbered in the order of their names.
select category, cast(row_number() over (order by category) as int) as category_number
from {{ ref('ref_items') }}
where category is not null
group by category
