select search_id
from {{ ref('stg_searches') }}
group by search_id
having count(*) > 1
