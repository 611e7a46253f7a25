{{ config(materialized='table') }}
-- Each surface's usual rates, over the searches that found something.
select
    surface,
    {{ divide("sum(clicked_searches)", "sum(found_searches)") }} as usual_ctr,
    {{ divide("sum(item_views)", "sum(found_searches)") }} as usual_clicks,
    {{ divide("sum(revenue)", "sum(item_views)") }} as usual_click_value
from {{ ref('work_queries') }}
group by surface
