-- The items of each view_item_list event for a list of search results.
with lists as (
    select
        -- Where the view is in another file, the list is taken for the session's first page at that address.
        coalesce(batched.search_id, pages.search_id, md5(listed.place)) as search_id,
        listed.at_us,
        from_json(listed.event -> 'items', '["json"]') as items
    from (from _events where event_name = 'view_item_list') as listed
    asof left join _pages as batched
        on listed.place = batched.place and listed.batch_us = batched.batch_us and listed.at_us >= batched.at_us
    -- A page's tags fire in any order, so its list may be stamped up to two seconds before it.
    asof left join _pages as pages on listed.place = pages.place and listed.at_us + 2000000 >= pages.at_us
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
