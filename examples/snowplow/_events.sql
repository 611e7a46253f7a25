-- Snowplow's enriched events: its TSV, or the JSON or Parquet of its Analytics SDKs and warehouse loaders.
-- `parts` has the event's own data and its entities, each with the name of its schema.
with parsed as (
    select
        row_json as event,
        list_concat(
            -- In the TSV, two columns hold them all.
            [try(from_json((row_json ->> 'unstruct_event') -> 'data', '{"schema": "varchar", "data": "json"}'))],
            try(from_json((row_json ->> 'contexts') -> 'data', '[{"schema": "varchar", "data": "json"}]')),
            -- Elsewhere, each schema has a column.
            flatten([
                [
                    {'schema': name, 'data': data}
                    for data in if(
                        prefix(name, 'contexts_'),
                        from_json(json_extract(row_json, name), '["json"]'),
                        [json_extract(row_json, name)]
                    )
                    if json_type(data) = 'OBJECT'
                ]
                for name in json_keys(row_json)
                if regexp_matches(name, '^(contexts|unstruct_event)_com_snowplowanalytics_')
            ])
        ) as parts
    from delivery
)

select
    event ->> 'event_id' as event_id,
    -- Snowplow's times are in UTC, whether or not they say so.
    regexp_replace(coalesce(event ->> 'derived_tstamp', event ->> 'collector_tstamp'), '(:\d\d:\d\d(\.\d+)?)$', '\1Z')
        as logged_at,
    event ->> 'user_id' as user_id,
    [p.data for p in parts if regexp_matches(p.schema, 'snowplow.client_session.')][1] as app_session,
    coalesce(event ->> 'domain_userid', app_session ->> 'userId', app_session ->> 'user_id') as client_id,
    coalesce(event ->> 'domain_sessionid', app_session ->> 'sessionId', app_session ->> 'session_id') as session_id,
    coalesce(client_id, user_id) as visitor,
    event ->> 'useragent' as user_agent,
    [p.data for p in parts if regexp_matches(p.schema, 'snowplow.site_search.')][1] as search,
    [p.data for p in parts if regexp_matches(p.schema, 'ecommerce.snowplow_ecommerce_action.')][1] as action,
    [p.data for p in parts if regexp_matches(p.schema, 'snowplow.ecommerce.product.')] as products,
    [p.data for p in parts if regexp_matches(p.schema, 'ecommerce.(transaction|refund).(jsonschema|1)')][1] as payment,
    -- If your list of results has another name, add it here.
    regexp_matches(action ->> 'name', '(?i)search|検索') as is_of_results
from parsed
