{# By built day: how many of an input's rows were stored, had an unreadable cell, and were repeats. #}
{% macro row_counts(input, stored, repeats) -%}
    select
        {{ as_date('stored.local_day') }} as built_date,
        '{{ input }}' as input,
        stored.rows_stored,
        stored.rows_unreadable,
        coalesce(repeats.rows_duplicate, 0) as rows_duplicate,
        coalesce(repeats.rows_conflicting, 0) as rows_conflicting
    from (
        select local_day, count(*) as rows_stored, count(unreadable) as rows_unreadable from {{ stored }}
        where {{ is_built('local_day') }}
        group by local_day
    ) as stored
    left join (
        select local_day, count(*) as rows_duplicate, count(*) filter (where is_conflict) as rows_conflicting
        from {{ repeats }}
        group by local_day
    ) as repeats on stored.local_day = repeats.local_day
{%- endmacro %}

{# A text as an integer, which joins and sorts faster. #}
{% macro key_of(text) -%}
    case when {{ text }} is not null then xxhash64({{ text }}) end
{%- endmacro %}
