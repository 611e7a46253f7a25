-- One row for each list and each judgment of its query: the input of the ranking measures.
select metric_date, collection, "system", source, query, list_id, grade, top_grade, has_fractions, place, depth
from {{ ref('offline_lists') }}
inner join offline_judgments using (metric_date, collection, query)
left join {{ ref('offline_places') }} using (metric_date, collection, "system", source, query, list_id, item_id)
