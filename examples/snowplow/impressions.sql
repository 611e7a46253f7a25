-- The products of each list_view of search results. The list belongs to the visitor's latest search in the file, up
-- to half an hour before it.
with timed as (
    select *, try_cast(logged_at as timestamptz) as moment
    from _events
),

shown as (
    select
        searched.event_id as search_id,
        listed.logged_at,
        -- The schema allows positions from 0 or from 1.
        list_contains([product ->> 'position' for product in listed.products], '0') as is_from_0,
        unnest(listed.products) as shown_product,
        generate_subscripts(listed.products, 1) as line
    from (from timed where (action ->> 'type') = 'list_view' and is_of_results) as listed
    -- A page's events are sent in any order, so its list may be stamped just before it.
    asof join (from timed where search is not null) as searched
        on listed.visitor = searched.visitor and listed.moment + interval 500 millisecond >= searched.moment
    where listed.moment <= searched.moment + interval 30 minute
)

select
    search_id,
    logged_at as shown_at,
    shown_product ->> 'id' as item_id,
    coalesce(try_cast(shown_product ->> 'position' as int) + is_from_0::int, line) as position
from shown
