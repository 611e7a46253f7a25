-- Algolia Insights events, one a row or in the request's {"events": [...]}, and the responses to searches.
select unnest(coalesce(from_json(row_json -> 'events', '["json"]'), [row_json::json])) as logged
from delivery
