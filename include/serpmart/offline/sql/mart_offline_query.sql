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
        lists
    from {{ ref('offline_scores') }}
    {% if not loop.last %}
        union all
    {% endif %}
{% endfor %}
