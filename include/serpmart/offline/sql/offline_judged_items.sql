-- One row for each list and each judgment of its query, or unjudged item: the input of the ranking measures.
select metric_date, collection, "system", source, query, list_id, grade, top_grade, has_fractions, place, depth
from {{ ref('offline_lists') }}
inner join offline_judgments using (metric_date, collection, query)
left join {{ ref('offline_places') }} using (metric_date, collection, "system", source, query, list_id, item_id)
union all
select metric_date, collection, "system", source, query, list_id, -1 as grade, top_grade, has_fractions, place, depth
from {{ ref('offline_places') }}
anti join offline_judgments using (metric_date, collection, query, item_id)
inner join {{ ref('offline_lists') }} using (metric_date, collection, "system", source, query, list_id)
inner join {{ ref('offline_queries') }} using (metric_date, collection, query)
where place <= {{ doubt_depth }}
