-- For each row of offline_days, the two days' scores on the queries that both have.
with scores as (
    select * from {{ ref('mart_offline_query', first=first, last=last) }}
    where metric = {{ literal(metric) }} and "value" is not null
)

select
    pairs.metric_date,
    pairs.against_date,
    pairs.collection || '/' || pairs.source || '/' || pairs."system" as subject,
    count(*) as queries,
    avg(later."value") as "value",
    avg(earlier."value") as expected,
    stddev_samp(later."value" - earlier."value") / sqrt(count(*)) as standard_error
from offline_days as pairs
inner join scores as later
    on
        pairs.metric_date = later.metric_date and pairs.collection = later.collection
        and pairs."system" = later."system" and pairs.source = later.source
inner join scores as earlier
    on
        pairs.against_date = earlier.metric_date and pairs.collection = earlier.collection
        and pairs."system" = earlier."system" and pairs.source = earlier.source and later.query = earlier.query
group by pairs.metric_date, pairs.against_date, pairs.collection, pairs."system", pairs.source
having count(*) >= 5
