{{ config(materialized='table') }}
-- The totals by all segments at once. A pattern of clicks is scored after its searches are counted.
{% set grain = "search_date, surface, " ~ segments | join(", ", "column") %}
with searches as (
    select *, clicks is not null and is_unranked is null as is_rankable
    from {{ ref('segmented_searches') }}
    left join {{ ref('click_patterns') }} using (first_serp_id)
    left join {{ ref('unranked_days') }} using (search_date, surface)
),

patterns as (
    select
        {% for metric in search_totals %}
            sum({{ metric.per_search }}) as {{ identifier(metric.name) }},
        {% endfor %}
        {{ grain }}, pattern_id, is_rankable
    from searches
    group by {{ grain }}, pattern_id, is_rankable
),

scored as (
    select
        {% for k in settings.definitions.cutoffs %}
            {% for score in CLICK_SCORES %}
                case when is_rankable then coalesce({{ score.name }}_at_{{ k }}, 0) end as {{ score.name }}_at_{{ k }},
            {% endfor %}
        {% endfor %}
        patterns.*
    from patterns
    left join {{ ref('click_pattern_columns') }} as scores on patterns.pattern_id = scores.pattern_id
)

select
    {% for metric in search_totals %}
        sum({{ identifier(metric.name) }}) as {{ identifier(metric.name) }},
    {% endfor %}
    {% for metric in click_totals %}
        sum(searches * {{ metric.per_search }}) as {{ metric.name }},
    {% endfor %}
    {{ grain }}
from scored
group by {{ grain }}
