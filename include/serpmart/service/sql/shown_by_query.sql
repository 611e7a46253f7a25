{{ config(materialized='stored', columns={
    'search_date': 'date', 'surface': 'string', 'query': 'string', 'priced_impressions': 'bigint',
    'shown_price': 'double', 'top_category': 'string', 'top_category_impressions': 'bigint'
}) }}
-- The prices and the top category of what each query showed, as of serving time.
{# More than there are categories, so that a count and a category's number fit in one integer. #}
{% set span = 2 ** 24 %}
with items as (
    select * from {{ ref('steady_items') }} left join {{ ref('category_numbers') }} using (category)
),

lists as (
    select serp_id, query_number, pages
    from {{ ref('shown_lists') }}
    inner join {{ ref('shown_queries') }} using (search_date, surface, query)
),

described as (
    select query_number, pages as impressions, price, category_number
    from {{ ref('fct_impression') }}
    inner join lists using (serp_id)
    inner join items using (search_date, item_id)
    union all
    select query_number, 1 as impressions, price, category_number
    from {{ ref('changing_impressions') }} as shown
    inner join {{ ref('shown_queries') }} using (search_date, surface, query)
    inner join {{ ref('ref_items') }} as versions
        on shown.item_id = versions.item_id and shown.version_us = versions.valid_from_us
    left join {{ ref('category_numbers') }} using (category)
),

by_category as (
    select
        query_number,
        category_number,
        sum(impressions) as impressions,
        sum(case when price is null then 0 else impressions end) as priced,
        sum(impressions * price) as price
    from described
    group by query_number, category_number
),

by_query as (
    select
        query_number,
        sum(priced) as priced_impressions,
        sum(price) as shown_price,
        -- Of categories that were shown equally often, the first by name is the top one.
        max(cast(impressions as bigint) * {{ span }} - category_number) as top
    from by_category
    group by query_number
)

select
    search_date, surface, query, priced_impressions, shown_price,
    category as top_category,
    cast(ceil(top / {{ span }}) as bigint) as top_category_impressions
from by_query
inner join {{ ref('shown_queries') }} using (query_number)
left join {{ ref('category_numbers') }} on category_number = {{ span }} - top % {{ span }}
