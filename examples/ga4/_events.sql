-- Google Analytics 4's BigQuery export, with the parameters that the other SELECTs read.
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
)

select
    *,
    nullif(event ->> 'user_pseudo_id', '') as visitor,
    [p.value for p in params if p.key = 'ga_session_id'][1] as session_start,
    -- ga_session_id is only the second in which the session began.
    visitor || '.' || session_start as session_id,
    [p.value for p in params if p.key = 'page_location'][1] as address,
    [p.value for p in params if p.key = 'search_term'][1] as term,
    [p.value for p in params if p.key = 'currency'][1] as currency,
    -- Not one of Google's parameters. Send it, or zero-hit searches are unknown.
    [p.value for p in params if p.key = 'total_hits'][1] as total_hits,
    concat_ws(' ', visitor, session_start, address) as place
from parsed
