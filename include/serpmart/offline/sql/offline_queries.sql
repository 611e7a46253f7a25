{{ config(materialized='table') }}
-- One row for each judged query.
select
    metric_date,
    collection,
    query,
    top_grade,
    has_fractions,
    count(case when grade >= 0 then 1 end) as judged_items,
    count(case when grade = 0 then 1 end) as zero_grades
from offline_judgments
group by metric_date, collection, query, top_grade, has_fractions
