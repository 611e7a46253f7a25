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

{% macro real_id(column) -%}
    case when not {{ is_one_of('lower(' ~ column ~ ')', var('placeholder_ids')) }} then {{ column }} end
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
