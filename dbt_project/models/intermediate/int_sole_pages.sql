{{ config(materialized='view') }}

select
    pages.search_id,
    pages.serp_id,
    pages.at_us,
    pages.user_id
from {{ ref('int_pages') }} as pages
anti join {{ ref('int_reused_ids') }} as reused on pages.search_id = reused.search_id
