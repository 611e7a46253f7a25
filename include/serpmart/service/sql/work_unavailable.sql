{{ config(materialized='table') }}
-- The judged items that must not be promoted. They were blocked on the last day, were shown while blocked, or are not
-- on sale at the end of the last day.
with catalogue as (
    select count(*) > 0 as has_catalogue from {{ ref('dim_item') }}
    where status not in ('blocked', 'not_in_catalogue')
)

select item_id
from (select distinct item_id from {{ ref('mart_click_judgments') }}) as judged
left join {{ ref('dim_item') }} using (item_id)
cross join catalogue
where last_blocked_at is not null or status in ('removed', 'out_of_stock') or (has_catalogue and status is null)
union distinct
select item_id from {{ ref('mart_blocked_item_daily', first=first, last=last) }}
