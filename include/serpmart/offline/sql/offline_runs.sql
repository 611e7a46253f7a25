{{ config(materialized='table') }}
-- The place of each item in the delivered runs: by score, then by id descending, as in trec_eval.
select
    metric_date,
    collection,
    "system",
    query,
    item_id,
    row_number() over (
        partition by metric_date, collection, "system", query order by score desc, item_id desc
    ) as place
from ({{ runs }}) as scored
