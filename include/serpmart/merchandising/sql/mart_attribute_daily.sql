-- `values` has the SQL for each attribute's value, over a row of `items`.
with changed_rows as (
    select search_date, surface, item_id, version_us, 'impression' as kind, cast(null as double) as revenue
    from {{ ref('changing_impressions') }}
    {% if has_rows(ref('changing_items')) %}
        union all
        select events.search_date, events.surface, events.item_id, items.valid_from_us as version_us, kind, revenue
        from {{ ref('counted_events') }} as events
        inner join {{ ref('changing_items') }} as changing
            on events.search_date = changing.search_date and events.item_id = changing.item_id
        inner join {{ ref('served_pages') }} as pages on events.serp_id = pages.serp_id
        left join {{ ref('ref_items') }} as items
            on events.item_id = items.item_id and served_us >= valid_from_us and served_us < valid_to_us
    {% endif %}
),

-- Items that changed during the day, by their version when served. An item that was not in the catalogue has none.
changed as (
    select
        search_date as metric_date,
        surface,
        item_id,
        version_us,
        count(case when kind = 'impression' then 1 end) as impressions,
        count(case when kind = 'click' then 1 end) as clicks,
        count(case when kind = 'conversion' then 1 end) as conversions,
        sum(revenue) as revenue
    from changed_rows
    anti join {{ ref('unknown_items') }} using (search_date, surface)
    group by search_date, surface, item_id, version_us
),

parts as (
    {% for attribute in values %}
        select
            seen.metric_date,
            surface,
            {{ literal(attribute) }} as attribute,
            {{ values[attribute] }} as value,
            0 as live_items,
            impressions,
            clicks,
            conversions,
            revenue
        from {{ ref('mart_item_daily') }} as seen
        anti join {{ ref('changing_items') }} as changing
            on seen.metric_date = changing.search_date and seen.item_id = changing.item_id
        left join {{ ref('steady_items') }} as items
            on seen.metric_date = items.search_date and seen.item_id = items.item_id
        union all
        select
            metric_date,
            surface,
            {{ literal(attribute) }} as attribute,
            {{ values[attribute] }} as value,
            0 as live_items,
            impressions,
            clicks,
            conversions,
            revenue
        from changed
        left join {{ ref('ref_items') }} as items
            on changed.item_id = items.item_id and changed.version_us = items.valid_from_us
        union all
        select
            metric_date,
            surface,
            {{ literal(attribute) }} as attribute,
            value,
            live_items,
            0 as impressions,
            0 as clicks,
            0 as conversions,
            0 as revenue
        from (
            select metric_date, {{ values[attribute] }} as value, count(*) as live_items
            from {{ ref('day_catalogue') }} as items
            group by metric_date, {{ values[attribute] }}
        ) as catalogue
        inner join (select metric_date, surface from {{ ref('mart_search_daily') }}) as surfaces using (metric_date)
        {% if not loop.last %}
    union all
    {% endif %}
    {% endfor %}
),

sums as (
    select
        metric_date,
        surface,
        attribute,
        value,
        sum(live_items) as live_items,
        sum(impressions) as impressions,
        sum(clicks) as clicks,
        sum(conversions) as conversions,
        sum(revenue) as revenue
    from parts
    group by metric_date, surface, attribute, value
),

-- A sum is NULL where the day and surface's logs do not have it.
known_sums as (
    select
        sums.metric_date,
        sums.surface,
        attribute,
        value,
        live_items,
        case when known.impressions is not null then coalesce(sums.impressions, 0) end as impressions,
        case when known.item_views is not null then coalesce(sums.clicks, 0) end as clicks,
        case when known.conversions is not null then coalesce(sums.conversions, 0) end as conversions,
        case when known.revenue is not null then coalesce(sums.revenue, 0) end as revenue
    from sums
    inner join {{ ref('known_by_item_id') }} as known
        on sums.metric_date = known.metric_date and sums.surface = known.surface
),

totals as (
    select
        *,
        sum(impressions) over all_values as all_impressions,
        sum(clicks) over all_values as all_clicks,
        sum(conversions) over all_values as all_conversions,
        sum(live_items) over all_values as all_live_items
    from known_sums
    window all_values as (partition by metric_date, surface, attribute)
)

select *, {{ ratios(columns) }} from totals
where all_live_items > 0
