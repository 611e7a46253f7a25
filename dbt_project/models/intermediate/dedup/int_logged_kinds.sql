{{ config(materialized='view') }}

select distinct
    {{ as_date('local_day') }} as built_date,
    local_day,
    kind
from {{ ref('int_kept_events') }}
