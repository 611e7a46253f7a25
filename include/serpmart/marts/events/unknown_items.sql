{{ config(materialized='table') }}
-- The days and surfaces whose lists don't hold item ids. They are left out of the marts about items.
select search_date, surface from {{ ref('unmatched_lists') }}
union
select search_date, surface from {{ ref('fct_search') }}
where {{ is_in('surface', settings.definitions.suggestion_surfaces) }}
