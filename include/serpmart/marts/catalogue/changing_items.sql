{{ config(materialized='table') }}
-- By day, the items that changed between the day's first and last pages. Only these few need a time of serving.
select distinct search_date, item_id
from {{ ref('ref_items') }}
inner join {{ ref('serving_spans') }} on valid_from_us <= last_us and valid_to_us > first_us
where valid_from_us > first_us or valid_to_us <= last_us
