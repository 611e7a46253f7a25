with patterns as (
    select search_date, surface, pattern_id, is_rankable, count(*) as weight
    from {{ ref('search_patterns') }}
    group by search_date, surface, pattern_id, is_rankable
),

scored as (
    select
        {% for score in CLICK_SCORES %}
            case when is_rankable then coalesce(scores."{{ score.name }}", 0) end as "{{ score.name }}",
        {% endfor %}
        search_date, surface, cutoffs.k, weight
    from patterns
    cross join {{ ref('cutoffs') }} as cutoffs
    left join {{ ref('click_pattern_scores') }} as scores
        on patterns.pattern_id = scores.pattern_id and cutoffs.k = scores.k
),

totals as (
    select
        {% for metric in click_totals %}
            sum(weight * {{ metric.per_search }}) as {{ metric.name }},
        {% endfor %}
        search_date as metric_date, surface, k, sum(weight) as searches
    from scored
    group by search_date, surface, k
)

select *, {{ ratios(table.columns) }} from totals
