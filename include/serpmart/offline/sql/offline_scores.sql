{{ config(materialized='table') }}
-- Each system's mean over its lists for each query, with three columns for each metric.
select
    metric_date,
    collection,
    "system",
    source,
    query,
    {% for metric in metrics %}
        avg(score_{{ loop.index }}) as score_{{ loop.index }},
        avg(case when depth > 0 then judged_{{ loop.index }} end) as judged_{{ loop.index }},
        avg(greatest(hopeful_{{ loop.index }} - score_{{ loop.index }}, 0)) as gain_{{ loop.index }},
    {% endfor %}
    count(case when source = 'live' or depth > 0 then 1 end) as lists
from ({{ score_lists(ref('offline_judged_items')) }}) as by_list
group by metric_date, collection, "system", source, query
