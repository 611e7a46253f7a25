-- Each view_search_results event is a results page.
select
    search_id,
    at_us as searched_at,
    event ->> 'user_id' as user_id,
    visitor as client_id,
    session_id,
    term as query,
    total_hits,
    regexp_extract(address, '[?&]page=(\d+)', 1) as page,
    event ->> '$.device.category' as device,
    event ->> '$.geo.country' as country
from _pages
