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


{# A row for each element of `item_ids`, with its `slot` from 1, its `item_id` and its `team`. #}
{% macro one_row_per_item(pages, columns) -%}
    {{ return(adapter.dispatch('one_row_per_item')(pages, columns | join(', '))) }}
{%- endmacro %}

{% macro default__one_row_per_item(pages, columns) -%}
    select
        {{ columns }},
        cast(unnest(range(1, len(item_ids) + 1)) as int) as slot,
        unnest(item_ids) as item_id,
        unnest(teams) as team
    from {{ pages }}
{%- endmacro %}

{% macro spark__one_row_per_item(pages, columns) -%}
    select {{ columns }}, item_index + 1 as slot, item_id, get(teams, item_index) as team
    from {{ pages }} lateral view posexplode(item_ids) items as item_index, item_id
{%- endmacro %}
