{% macro quoted(value) -%}
    '{{ value | replace("'", "''") }}'
{%- endmacro %}

{% macro is_one_of(column, values) -%}
    {%- if values -%}
        {{ column }} in ({% for value in values %}{{ quoted(value) }}{{ ', ' if not loop.last }}{% endfor %})
    {%- else -%}
        false
    {%- endif -%}
{%- endmacro %}

{# Lower-casing is slow, and most ids are ruled out by their length. #}
{% macro real_id(column) -%}
    {%- set placeholders = var('placeholder_ids') -%}
    case
        when length({{ column }}) not in ({{ ([0] + placeholders | map('length') | unique | list) | join(', ') }})
            then {{ column }}
        when not {{ is_one_of('lower(' ~ column ~ ')', placeholders) }} then {{ column }}
    end
{%- endmacro %}

{% macro comparable(query) -%}
    {%- if var('fold_kana') -%}
        translate({{ query }}, {{ quoted(var('fold_kana').katakana) }}, {{ quoted(var('fold_kana').hiragana) }})
    {%- else -%}
        {{ query }}
    {%- endif -%}
{%- endmacro %}

{# One text that differs whenever one of the columns does. #}
{% macro joined_fields(columns) -%}
    concat_ws(chr(31){% for column in columns %}, coalesce(cast({{ column }} as string), ''){% endfor %})
{%- endmacro %}

{% macro event_kind() -%}
    case
        {%- for name, kind in var('event_kinds').items() %}
        when type = {{ quoted(name) }} then '{{ kind }}'
        {%- endfor %}
        when type is null then cast(null as string)
    end
{%- endmacro %}
