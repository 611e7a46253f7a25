-- Google Analytics 4's BigQuery export: the items of each view_item_list event for a list of search results.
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
    where event_name in ('view_search_results', 'view_item_list')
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
-- same page for half an hour. Each view by a visitor without an id is a page. Keep this alike in searches.sql.
views as (
    select
        *,
        (at_us - min(at_us) over (partition by place)) // 1800000000 as half_hours
    from events
    where event_name = 'view_search_results'
),

pages as (
    select
        *,
        md5(concat_ws(' ', place, case
            when visitor is null then at_us
            when half_hours > 0 then min(at_us) over (partition by place, half_hours)
        end, nullif(term, first(term) over (partition by place order by at_us, term)))) as search_id
    from views
),

lists as (
    select
        -- Where the view is in another file, the list is taken for the session's first page at that address.
        coalesce(batched.search_id, pages.search_id, md5(listed.place)) as search_id,
        listed.at_us,
        from_json(listed.event -> 'items', '["json"]') as items
    from (from events where event_name = 'view_item_list') as listed
    asof left join pages as batched
        on listed.place = batched.place and listed.batch_us = batched.batch_us and listed.at_us >= batched.at_us
    -- A page's tags fire in any order, so its list may be stamped up to two seconds before it.
    asof left join pages on listed.place = pages.place and listed.at_us + 2000000 >= pages.at_us
),

shown as (
    select search_id, at_us, unnest(items) as item, generate_subscripts(items, 1) as line
    from lists
)

select
    search_id,
    at_us as shown_at,
    nullif(item ->> 'item_id', '(not set)') as item_id,
    -- If your tags count `index` from 1, take the + 1 away.
    coalesce(try_cast(item ->> 'item_list_index' as int) + 1, line) as position
from shown
-- If your list of results has another name, add it here and in events.sql.
where regexp_matches(concat(item ->> 'item_list_id', item ->> 'item_list_name'), '(?i)search|検索')
