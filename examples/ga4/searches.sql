-- Google Analytics 4's BigQuery export: each view_search_results event is a results page.
with parsed as (
    select
        event_name,
        row_json as event,
        -- A parameter may be in any of the typed fields: the search term 501 is a number.
        [
            {'key': p.key, 'value': coalesce(
                nullif(p.value ->> 'string_value', ''),
                p.value ->> 'int_value',
                regexp_replace(coalesce(p.value ->> 'double_value', p.value ->> 'float_value'), '\.0$', '')
            )}
            for p in from_json(row_json -> 'event_params', '[{"key": "varchar", "value": "json"}]')
        ] as params,
        try_cast(row_json ->> 'event_timestamp' as bigint) as batch_us,
        -- The events of a batch share a timestamp. A microsecond for each keeps their order.
        batch_us + coalesce(try_cast(row_json ->> 'batch_event_index' as bigint), 0) as at_us
    from delivery
    where event_name = 'view_search_results'
),

events as (
    select
        *,
        nullif(event ->> 'user_pseudo_id', '') as visitor,
        [p.value for p in params if p.key = 'ga_session_id'][1] as session_id,
        [p.value for p in params if p.key = 'page_location'][1] as address,
        [p.value for p in params if p.key = 'search_term'][1] as term,
        concat_ws(' ', visitor, session_id, address) as place
    from parsed
),

-- The export has no search id, so a page is known by its visitor, session, address and term. Coming back to it is the
-- same page for half an hour. Each view by a visitor without an id is a page. Keep this alike in impressions.sql.
views as (
    select
        *,
        (at_us - min(at_us) over (partition by place)) // 1800000000 as half_hours
    from events
),

pages as (
    select
        *,
        md5(concat_ws(' ', place, case
            when visitor is null then at_us
            when half_hours > 0 then min(at_us) over (partition by place, half_hours)
        end, nullif(term, first(term) over (partition by place order by at_us, term)))) as search_id
    from views
)

select
    search_id,
    at_us as searched_at,
    event ->> 'user_id' as user_id,
    visitor as client_id,
    -- ga_session_id is only the second in which the session began.
    visitor || '.' || session_id as session_id,
    term as query,
    -- Not one of Google's parameters. Send it, or zero-hit searches can't be told.
    [p.value for p in params if p.key = 'total_hits'][1] as total_hits,
    regexp_extract(address, '[?&]page=(\d+)', 1) as page,
    event ->> '$.device.category' as device,
    event ->> '$.geo.country' as country
from pages
