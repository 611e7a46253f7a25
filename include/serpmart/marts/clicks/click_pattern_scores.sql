{{ config(materialized='table') }}
-- A row for each pattern and k, with a column for each click score.
with
{% for name, condition in {"clicked": "grade = 1", "graded": "true"}.items() %}
    -- The items as judgments. If the logs put two items in one place, the one with the higher grade gets it.
    {{ name }}_items as (
        select pattern_id, k, grade, case when claim = 1 then place end as place
        from (
            select *, row_number() over (partition by pattern_id, place order by grade desc) as claim
            from (
                select pattern_id, cast(max(grade) as double) as grade, min(place) as place
                from {{ ref('click_pattern_steps') }}
                where {{ condition }}
                group by pattern_id, item
            ) as items
        ) as claims
        cross join {{ ref('cutoffs') }}
    ),
{% endfor %}

earliest as (
    select pattern_id, k, min_by(place, step) as first_click_rank
    from {{ ref('click_pattern_steps') }}
    cross join {{ ref('cutoffs') }}
    where grade = 1 and place <= k
    group by pattern_id, k
)

select
    pattern_id,
    k,
    round(clicked."precision" * k) as mean_clicks,
    clicked."precision",
    first_click_rank,
    {{ divide("1", "first_click_rank") }} as mrr,
    clicked.ndcg,
    clicked.ndcg_jk,
    graded.ndcg as ndcg_graded
from ({{ score_patterns("graded_items", "ndcg") }}) as graded
left join ({{ score_patterns("clicked_items", "precision", "ndcg", "ndcg_jk") }}) as clicked using (pattern_id, k)
left join earliest using (pattern_id, k)
