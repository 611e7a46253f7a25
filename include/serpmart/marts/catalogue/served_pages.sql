-- Each page with its query and the time at which it was served.
select serp_id, first_serp_id, coalesce(query, '') as query, unix_micros(searched_at) as served_us
from {{ ref('fct_serp') }}
