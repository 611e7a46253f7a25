-- Each Products Searched call is a results page.
select
    message_id as search_id,
    logged_at as searched_at,
    user_id,
    client_id,
    properties ->> 'query' as query,
    -- Not in Segment's spec. Send it, or zero-hit searches are unknown.
    properties ->> 'total_hits' as total_hits,
    context ->> 'userAgent' as user_agent
from _calls
where event = 'products searched'
