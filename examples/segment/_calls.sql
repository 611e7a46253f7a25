-- Segment's track calls, named as in its Ecommerce spec (V2), one JSON object a row.
select
    lower(row_json ->> 'event') as event,
    row_json ->> 'messageId' as message_id,
    coalesce(row_json ->> 'timestamp', row_json ->> 'originalTimestamp', row_json ->> 'receivedAt') as logged_at,
    row_json ->> 'userId' as user_id,
    row_json ->> 'anonymousId' as client_id,
    coalesce(client_id, user_id) as visitor,
    row_json -> 'context' as context,
    row_json -> 'properties' as properties,
    from_json(properties -> 'products', '["json"]') as products,
    -- If your list of results has another name, add it here.
    regexp_matches(concat(properties ->> 'list_id', properties ->> 'category'), '(?i)search|検索') as is_of_results
from delivery
