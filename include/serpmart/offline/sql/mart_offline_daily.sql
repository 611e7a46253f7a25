-- Python adds the interval, from `deviation`.
select
    metric_date,
    collection,
    "system",
    source,
    metric,
    avg("value") as "value",
    sum("value") as value_sum,
    stddev_samp("value") as deviation,
    count(*) as queries,
    count(case when lists = 0 then 1 end) as missing_queries,
    avg(judged_share) as judged_share,
    sum(judged_share) as judged_share_sum,
    count(judged_share) as answered_queries
from {{ ref('mart_offline_query') }}
group by metric_date, collection, "system", source, metric
