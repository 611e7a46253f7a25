with totals as (
    select
        search_date as metric_date,
        surface,
        coalesce(query, '') as query,
        next_query,
        count(*) as reformulations,
        sum(cast(is_zero_hit as int)) as zero_hit_reformulations,
        sum(cast(is_next_clicked as int)) as successful_reformulations
    from {{ ref('fct_search') }}
    where next_query is not null
    group by search_date, surface, coalesce(query, ''), next_query
)

select *, {{ ratios(table.columns) }} from totals
