-- Google Analytics 4's BigQuery export: the items of each view_item_list event for a list named like "search".
with events as (
    select
        row_json as event,
        from_json(row_json -> 'event_params', '[{"key": "varchar", "value": "json"}]') as params,
        from_json(row_json -> 'items', '["json"]') as items
    from delivery
    where event_name = 'view_item_list'
),

shown as (
    select
        event,
        [p.value ->> 'int_value' for p in params if p.key = 'ga_session_id'][1] as session_id,
        [p.value ->> 'string_value' for p in params if p.key = 'page_location'][1] as address,
        unnest(items) as item,
        generate_subscripts(items, 1) as line
    from events
)

select
    md5(concat_ws(' ', event ->> 'user_pseudo_id', session_id, address)) as search_id,
    event ->> 'event_timestamp' as shown_at,
    nullif(item ->> 'item_id', '(not set)') as item_id,
    -- If your tags count `index` from 1, take the + 1 away.
    coalesce(try_cast(item ->> 'item_list_index' as int) + 1, line) as position
from shown
where concat(item ->> 'item_list_id', item ->> 'item_list_name') ilike '%search%'
