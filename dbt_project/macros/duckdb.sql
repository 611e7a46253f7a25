{# A run has a database of its own, so there is nothing to back up or swap. That halves dbt's time for a model. #}

{% materialization view, adapter='duckdb' %}
    {% call statement('main') %}create or replace view {{ this }} as {{ sql }}{% endcall %}
    {{ return({'relations': []}) }}
{% endmaterialization %}

{% materialization table, adapter='duckdb' %}
    {% call statement('main') %}create or replace table {{ this }} as {{ sql }}{% endcall %}
    {{ return({'relations': []}) }}
{% endmaterialization %}
