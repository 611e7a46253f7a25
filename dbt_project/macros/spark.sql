{# On Spark every model is a temporary view, so a run needs no metastore and leaves nothing in one. #}

{% materialization view, adapter='spark' %}
    {% call statement('main') %}create or replace temporary view {{ this }} as {{ sql }}{% endcall %}
    {{ return({'relations': []}) }}
{% endmaterialization %}

{% materialization table, adapter='spark' %}
    {% call statement('main') %}create or replace temporary view {{ this }} as {{ sql }}{% endcall %}
    {% call statement('cache') %}cache table {{ this.identifier }}{% endcall %}
    {{ return({'relations': []}) }}
{% endmaterialization %}

{% macro spark__create_schema(relation) %}{% endmacro %}

{% macro spark__list_relations_without_caching(relation) %}{{ return([]) }}{% endmacro %}
