{% for metric in metrics %}
    select
        metric_date,
        collection,
        "system",
        source,
        query,
        {{ literal(metric) }} as metric,
        score_{{ loop.index }} as "value",
        judged_{{ loop.index }} as judged_share,
        lists,
        gain_{{ loop.index }} as unjudged_gain,
        judged_items,
        zero_grades
    from {{ ref('offline_scores') }}
    inner join {{ ref('offline_queries') }} using (metric_date, collection, query)
    {% if not loop.last %}
        union all
    {% endif %}
{% endfor %}
