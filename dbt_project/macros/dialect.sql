{# What DuckDB and Spark spell differently. #}

{# `lag` or `lead`, passing over rows where the value is NULL. #}
{% macro skipping_nulls(function, value) -%}
    {{ return(adapter.dispatch('skipping_nulls')(function, value)) }}
{%- endmacro %}

{% macro default__skipping_nulls(function, value) -%}
    {{ function }}({{ value }} ignore nulls)
{%- endmacro %}

{% macro spark__skipping_nulls(function, value) -%}
    {{ function }}({{ value }}) ignore nulls
{%- endmacro %}


{# A row for each element of `item_ids`, with its `slot` from 1, `item_id`, `team` and `item_kind`. #}
{% macro one_row_per_item(pages, columns) -%}
    {{ return(adapter.dispatch('one_row_per_item')(pages, columns | join(', '))) }}
{%- endmacro %}

{% macro default__one_row_per_item(pages, columns) -%}
    select
        {{ columns }},
        cast(unnest(range(1, len(item_ids) + 1)) as int) as slot,
        unnest(item_ids) as item_id,
        unnest(teams) as team,
        unnest(item_kinds) as item_kind
    from {{ pages }}
{%- endmacro %}

{% macro spark__one_row_per_item(pages, columns) -%}
    select
        {{ columns }}, item_index + 1 as slot, item_id,
        get(teams, item_index) as team, get(item_kinds, item_index) as item_kind
    from {{ pages }} lateral view posexplode(item_ids) items as item_index, item_id
{%- endmacro %}


{# An integer that changes when any of the columns does. #}
{% macro row_hash(columns) -%}
    {{ return(adapter.dispatch('row_hash')(columns | join(', '))) }}
{%- endmacro %}

{% macro default__row_hash(columns) -%}
    xxhash64(row({{ columns }}))
{%- endmacro %}

{% macro spark__row_hash(columns) -%}
    xxhash64(to_json(struct({{ columns }})))
{%- endmacro %}


{# An array of the values. #}
{% macro array_of(values) -%}
    {{ 'array' if target.type == 'spark' else 'list_value' }}({{ values | join(', ') }})
{%- endmacro %}


{# An array's element, from 1. NULL past its end. #}
{% macro element(values, number) -%}
    {{ 'get(%s, %s - 1)' % (values, number) if target.type == 'spark' else '%s[%s]' % (values, number) }}
{%- endmacro %}


{# Before a CTE's bracket: have each reader run it with its own filters, and hold no copy. Spark always does so. #}
{% macro inlined() -%}
    {{ '' if target.type == 'spark' else 'not materialized' }}
{%- endmacro %}
