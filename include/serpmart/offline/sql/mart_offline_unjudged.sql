with list_counts as (
    select metric_date, collection, "system", source, query, count(*) as lists
    from {{ ref('offline_lists') }}
    group by metric_date, collection, "system", source, query
),

pairs as (
    select
        metric_date,
        collection,
        query,
        item_id,
        -- Rounded, so that the order of the sum can't break a tie.
        round(sum(1 / log2(place + 1) / lists), 9) as weight,
        count(distinct concat(source, '/', "system")) as systems,
        min(place) as best_position
    from {{ ref('offline_places') }}
    inner join list_counts using (metric_date, collection, "system", source, query)
    left join offline_judgments using (metric_date, collection, query, item_id)
    where place <= {{ depth }} and item_id is not null and coalesce(grade, -1) < 0
    group by metric_date, collection, query, item_id
),

ordered as (
    select
        *,
        row_number() over (
            partition by metric_date, collection order by weight desc, query asc, item_id asc
        ) as priority
    from pairs
)

select * from ordered
where priority <= {{ most_pairs }}
