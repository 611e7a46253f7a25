select * from {{ ref('mart_query_item_daily') }}
