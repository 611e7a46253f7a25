{{ config(materialized='table') }}
-- One row for each list to score: a live search, or a run's answer to a query.
select metric_date, collection, "system", source, query, list_id, depth from {{ ref('offline_live_lists') }}
{% if runs %}
    union all
    -- A run is scored on every query of each collection with which it shares one.
    select metric_date, collection, "system", 'run' as source, query, 0 as list_id, coalesce(depth, 0) as depth
    from (select distinct metric_date, collection, "system" from {{ ref('offline_runs') }}) as systems
    inner join (select distinct metric_date, collection, query from offline_judgments) as judged_queries
        using (metric_date, collection)
    left join (
        select metric_date, collection, "system", query, count(item_id) as depth
        from {{ ref('offline_runs') }}
        group by metric_date, collection, "system", query
    ) as depths using (metric_date, collection, "system", query)
{% endif %}
