with pages as (
    select serp_id, query
    from {{ ref('served_pages') }}
    where query in (select query from {{ ref('shown_query_items') }})
),

events as (
    select search_date, surface, query, item_id, kind, revenue
    from {{ ref('counted_events') }}
    inner join pages using (serp_id)
),

outcomes as (
    select
        search_date,
        surface,
        query,
        item_id,
        count(case when kind = 'click' then 1 end) as clicks,
        count(case when kind = 'conversion' then 1 end) as conversions,
        sum(revenue) as revenue
    from events
    semi join {{ ref('shown_query_items') }} using (search_date, surface, query, item_id)
    group by search_date, surface, query, item_id
),

sums as (
    select * from {{ ref('shown_query_items') }} left join outcomes using (search_date, surface, query, item_id)
),

-- A sum is NULL where the day and surface's logs do not have it.
totals as (
    select
        {% for name in ("impressions", "position_sum", "clicks", "conversions", "revenue") %}
            case when known.{{ known_from[name] }} is not null then coalesce(sums.{{ name }}, 0) end as {{ name }},
        {% endfor %}
        known.metric_date, known.surface, query, item_id
    from sums
    inner join {{ ref('known_by_item_id') }} as known
        on sums.search_date = known.metric_date and sums.surface = known.surface
    where known.has_keys
)

select *, {{ ratios(table.columns) }} from totals
