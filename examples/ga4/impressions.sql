-- Google Analytics 4's BigQuery export: the items of each view_item_list event for a list of search results.
with parsed as (
    select
        event_name,
        row_json as event,
        from_json(row_json -> 'event_params', '[{"key": "varchar", "value": "json"}]') as params
    from delivery
    where event_name in ('view_search_results', 'view_item_list')
),

events as (
    select
        *,
        try_cast(event ->> 'event_timestamp' as bigint) as at_us,
        nullif(event ->> 'user_pseudo_id', '') as visitor,
        [p.value ->> 'int_value' for p in params if p.key = 'ga_session_id'][1] as session_id,
        [p.value ->> 'string_value' for p in params if p.key = 'page_location'][1] as address,
        concat_ws(' ', visitor, session_id, address) as place
    from parsed
),

-- The export has no search id, so a page is known by its visitor, session and address. Coming back to it is the same
-- page for half an hour. Each view by a visitor without an id is a page. Keep this alike in searches.sql.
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
        end)) as search_id
    from views
),

lists as (
    select
        -- Where the view is in another file, the list is taken for the session's first page at that address.
        coalesce(pages.search_id, md5(listed.place)) as search_id,
        listed.event,
        from_json(listed.event -> 'items', '["json"]') as items
    from (from events where event_name = 'view_item_list') as listed
    -- A page's tags fire in any order, so its list may be stamped up to two seconds before it.
    asof left join pages on listed.place = pages.place and listed.at_us + 2000000 >= pages.at_us
),

shown as (
    select search_id, event, unnest(items) as item, generate_subscripts(items, 1) as line
    from lists
)

select
    search_id,
    event ->> 'event_timestamp' as shown_at,
    nullif(item ->> 'item_id', '(not set)') as item_id,
    -- If your tags count `index` from 1, take the + 1 away.
    coalesce(try_cast(item ->> 'item_list_index' as int) + 1, line) as position
from shown
-- If your list of results has another name, add it here and in events.sql.
where regexp_matches(concat(item ->> 'item_list_id', item ->> 'item_list_name'), '(?i)search|検索')
