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

{# The id, or NULL for a placeholder. Lower-casing is slow, so it is done only for ids of a placeholder word's length. #}
{% macro real_id(column) -%}
    {%- set words = var('placeholder_ids') | select('lower') | list -%}
    case
        when {{ is_one_of(column, var('placeholder_ids') | reject('lower') | list) }} then null
        when length({{ column }}) not in ({{ ([0] + words | map('length') | unique | list) | join(', ') }})
            then {{ column }}
        when not {{ is_one_of('lower(' ~ column ~ ')', words) }} then {{ column }}
    end
{%- endmacro %}

{% macro comparable(query) -%}
    {%- if var('fold_kana') -%}
        translate({{ query }}, {{ quoted(var('fold_kana').katakana) }}, {{ quoted(var('fold_kana').hiragana) }})
    {%- else -%}
        {{ query }}
    {%- endif -%}
{%- endmacro %}

{# It can't be told whether these digits are the start of a card number. #}
{% macro may_start_a_card(query) -%}
    regexp_extract({{ query }}, '[0-9]{12}', 0) <> ''
{%- endmacro %}

{# One text that differs whenever one of the columns does. #}
{% macro joined_fields(columns) -%}
    concat_ws(chr(31){% for column in columns %}, coalesce(cast({{ column }} as string), ''){% endfor %})
{%- endmacro %}

{# What one unit of a currency is worth in the workspace's. NULL for a currency that has no rate. #}
{% macro exchange_rate(currency) -%}
    case
        when false then cast(null as double)
        {%- for name, rate in var('exchange_rates').items() %}
        when {{ currency }} = {{ quoted(name) }} then cast({{ rate }} as double)
        {%- endfor %}
    end
{%- endmacro %}

{% macro event_kind() -%}
    case
        {%- for name, kind in var('event_kinds').items() %}
        when type = {{ quoted(name) }} then '{{ kind }}'
        {%- endfor %}
        when type is null then cast(null as string)
    end
{%- endmacro %}
