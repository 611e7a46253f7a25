-- Google Analytics 4's BigQuery export: each view_search_results event is a results page.
-- The export has no search id, so a page is known by its visitor, session and address, as in impressions.sql.
with events as (
    select
        row_json as event,
        from_json(row_json -> 'event_params', '[{"key": "varchar", "value": "json"}]') as params
    from delivery
    where event_name = 'view_search_results'
),

pages as (
    select
        event,
        [p.value ->> 'int_value' for p in params if p.key = 'ga_session_id'][1] as session_id,
        [p.value ->> 'string_value' for p in params if p.key = 'page_location'][1] as address,
        [p.value ->> 'string_value' for p in params if p.key = 'search_term'][1] as query,
        -- Not one of Google's parameters. Send it, or zero-hit searches can't be told.
        [p.value ->> 'int_value' for p in params if p.key = 'total_hits'][1] as total_hits
    from events
)

select
    md5(concat_ws(' ', event ->> 'user_pseudo_id', session_id, address)) as search_id,
    event ->> 'event_timestamp' as searched_at,
    event ->> 'user_id' as user_id,
    event ->> 'user_pseudo_id' as client_id,
    -- ga_session_id is only the second in which the session began.
    (event ->> 'user_pseudo_id') || '.' || session_id as session_id,
    query,
    total_hits,
    regexp_extract(address, '[?&]page=(\d+)', 1) as page,
    event ->> '$.device.category' as device,
    event ->> '$.geo.country' as country
from pages
