{{ config(materialized='view') }}

select
    {{ as_date(day_of('at_us')) }} as built_date,
    at_us,
    row_key as event_key,
    user_id
from {{ ref('int_logins') }}
where not is_page
