{{ config(materialized='view') }}

select
    built_date,
    first_serp_id,
    first_click_us
from {{ ref('int_search_outcomes') }}
where first_click_us is not null
