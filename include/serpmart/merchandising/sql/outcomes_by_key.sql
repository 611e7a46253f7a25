-- mart_item_daily and mart_position_daily. `key` is item_id or position, and `shown` has the impressions by that key.
{% set grain = "search_date, surface, " ~ key %}
with clicked_slots as (
    select distinct search_date, surface, serp_id, position as slot, {{ key }}
    from {{ ref('counted_events') }}
    where kind = 'click' and is_shown
),

clicked as (
    select {{ grain }}, count(*) as clicked_impressions from clicked_slots
    group by {{ grain }}
),

events as (
    select
        {{ grain }},
        count(case when kind = 'click' then 1 end) as clicks,
        count(case when kind = 'action' then 1 end) as actions,
        count(case when kind = 'conversion' then 1 end) as conversions,
        sum(revenue) as revenue
    from {{ ref('counted_events') }}
    group by {{ grain }}
),

sums as (
    select * from {{ shown }} full join clicked using ({{ grain }}) full join events using ({{ grain }})
),

-- A sum is NULL where the day and surface's logs do not have it.
totals as (
    select
        {% for name in summed %}
            case when known.{{ known_from[name] }} is not null then coalesce(sums.{{ name }}, 0) end as {{ name }},
        {% endfor %}
        known.metric_date,
        known.surface,
        sums.{{ key }}
    from sums
    inner join {{ ref('known_by_key') }} as known
        on sums.search_date = known.metric_date and sums.surface = known.surface
    where known.split_by = {{ literal(key) }} and known.has_keys and sums.{{ key }} is not null
)

select *, {{ ratios(table.columns) }} from totals
