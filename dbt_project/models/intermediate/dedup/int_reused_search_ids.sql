select xxhash64(search_id) as search_key
from {{ ref('stg_searches') }}
group by xxhash64(search_id)
having count(*) > 1
