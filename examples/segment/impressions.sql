-- The products of each Product List Viewed call for search results. The list belongs to the visitor's latest search
-- in the file, up to half an hour before it.
with timed as (
    select *, try_cast(logged_at as timestamptz) as moment
    from _calls
),

shown as (
    select
        searched.message_id as search_id,
        listed.logged_at,
        unnest(listed.products) as product,
        generate_subscripts(listed.products, 1) as line
    from (from timed where event = 'product list viewed' and is_of_results) as listed
    -- A page's calls are sent in any order, so its list may be stamped just before it.
    asof join (from timed where event = 'products searched') as searched
        on listed.visitor = searched.visitor and listed.moment + interval 500 millisecond >= searched.moment
    where listed.moment <= searched.moment + interval 30 minute
)

select
    search_id,
    logged_at as shown_at,
    coalesce(product ->> 'product_id', product ->> 'sku') as item_id,
    coalesce(try_cast(product ->> 'position' as int), line) as position
from shown
