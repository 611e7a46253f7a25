-- fct_search with each click score at each cutoff, such as ndcg_at_10: 0 without a click, NULL if clicks are unknown.
select
    {% for k in settings.definitions.cutoffs %}
        {% for score in CLICK_SCORES %}
            case when is_rankable then coalesce({{ score.name }}_at_{{ k }}, 0) end as {{ score.name }}_at_{{ k }},
        {% endfor %}
    {% endfor %}
    searches.*
from {{ ref('search_patterns') }} as searches
left join {{ ref('click_pattern_columns') }} as scores on searches.pattern_id = scores.pattern_id
