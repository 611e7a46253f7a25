select
    search_key,
    min(coalesce(user_id, '')) <> max(coalesce(user_id, '')) as has_several_users
from {{ ref('int_pages') }}
where
    search_key in (
        select named.search_key from {{ ref('int_named_pages') }} as named
        group by named.search_key
        having count(*) > 1
    )
group by search_key
