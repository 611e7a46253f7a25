-- A row for each pattern, with a column for each score and cutoff, such as ndcg_at_10.
select
    {% for k in settings.definitions.cutoffs %}
        {% for score in CLICK_SCORES %}
            max(case when k = {{ k }} then "{{ score.name }}" end) as {{ score.name }}_at_{{ k }},
        {% endfor %}
    {% endfor %}
    pattern_id
from {{ ref('click_pattern_scores') }}
group by pattern_id
