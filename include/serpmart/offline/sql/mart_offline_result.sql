-- A run has one list for a query. Of a live ranker's lists, this takes the commonest top.
with tops as (
    select * from {{ ref('offline_places') }}
    where place <= {{ depth }} and item_id is not null
),

-- Lists with the same top have the same digest. The remainder keeps the sum in range.
digests as (
    select
        metric_date,
        collection,
        "system",
        source,
        query,
        list_id,
        sum(xxhash64(concat(cast(place as string), ':', item_id)) % 1000000000039) as digest
    from tops
    group by metric_date, collection, "system", source, query, list_id
),

ordered as (
    select
        metric_date,
        collection,
        "system",
        source,
        query,
        min(list_id) as list_id,
        row_number() over (
            partition by metric_date, collection, "system", source, query order by count(*) desc, min(list_id) asc
        ) as commonness
    from digests
    group by metric_date, collection, "system", source, query, digest
)

select
    metric_date,
    collection,
    "system",
    source,
    query,
    place as "position",
    item_id,
    case when grade >= 0 then grade end as grade
from tops
inner join ordered using (metric_date, collection, "system", source, query, list_id)
left join offline_judgments using (metric_date, collection, query, item_id)
where commonness = 1
