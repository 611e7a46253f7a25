-- For each row of offline_days, the two days' scores on the queries that both have.
-- A query whose judgments were added to is left out: its score changes even if its results don't.
with scores as (
    select * from {{ ref('mart_offline_query', first=first, last=last) }}
    where metric = {{ literal(metric) }} and "value" is not null
)

select
    pairs.metric_date,
    pairs.against_date,
    pairs.collection || '/' || pairs.source || '/' || pairs."system" as subject,
    pairs.collection,
    count(*) as queries,
    avg(later."value") as "value",
    avg(earlier."value") as expected,
    stddev_samp(later."value" - earlier."value") / sqrt(count(*)) as standard_error,
    -- What unjudged items could add to each day's mean. Results that are the same on both days add nothing.
    {% for day in ('later', 'earlier') %}
        avg(
            case
                when abs(later."value" - earlier."value") + abs(later.unjudged_gain - earlier.unjudged_gain) < 1e-9
                    then 0
                else coalesce({{ day }}.unjudged_gain, 0)
            end
        ) as {{ day }}_gain,
    {% endfor %}
    coalesce(sum(later.zero_grades) / nullif(sum(later.judged_items), 0), 0) as zero_share,
    coalesce(greatest(avg(later.judged_share), avg(earlier.judged_share)), 0) as judged_share
from offline_days as pairs
inner join scores as later
    on
        pairs.metric_date = later.metric_date and pairs.collection = later.collection
        and pairs."system" = later."system" and pairs.source = later.source
inner join scores as earlier
    on
        pairs.against_date = earlier.metric_date and pairs.collection = earlier.collection
        and pairs."system" = earlier."system" and pairs.source = earlier.source and later.query = earlier.query
where coalesce(later.judged_items = earlier.judged_items, true)
group by pairs.metric_date, pairs.against_date, pairs.collection, pairs."system", pairs.source
having count(*) >= 5
