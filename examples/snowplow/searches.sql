-- Each site_search event is a results page.
select
    event_id as search_id,
    logged_at as searched_at,
    user_id,
    client_id,
    session_id,
    array_to_string(from_json(search -> 'terms', '["varchar"]'), ' ') as query,
    search ->> 'filters' as filters,
    coalesce(search ->> 'totalResults', search ->> 'total_results') as total_hits,
    user_agent
from _events
where search is not null
