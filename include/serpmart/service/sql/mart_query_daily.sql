-- Queries that are equally frequent share a band, so that there are no ties to break.
with frequencies as (
    select metric_date, surface, searches, sum(searches) as volume
    from {{ ref('query_totals') }}
    where query <> ''
    group by metric_date, surface, searches
),

ranked as (
    select
        *,
        sum(volume) over (partition by metric_date, surface order by searches desc) - volume as ahead,
        sum(volume) over (partition by metric_date, surface) as total
    from frequencies
),

bands as (
    select
        metric_date, surface, searches,
        case
            when searches = 1 then 'tail'
            when ahead * 3 < total then 'head'
            when ahead * 3 < total * 2 then 'torso'
            else 'tail'
        end as query_band
    from ranked
),

shown as (
    select * from {{ ref('shown_by_query') }} anti join {{ ref('unknown_items') }} using (search_date, surface)
),

totals as (
    select
        queries.*,
        case when queries.query = '' then '{{ NO_VALUE }}' else bands.query_band end as query_band,
        priced_impressions, shown_price, top_category, top_category_impressions
    from {{ ref('query_totals') }} as queries
    left join bands
        on
            queries.metric_date = bands.metric_date and queries.surface = bands.surface
            and queries.searches = bands.searches
    left join shown
        on queries.metric_date = shown.search_date and queries.surface = shown.surface and queries.query = shown.query
)

select *, {{ ratios(table.columns) }} from totals
