{# A row's user. `logins` has the rows that their client_id doesn't name: it logged in, or many people share it. #}
{% macro resolved_user(rows, logins) -%}
    coalesce(
        {{ rows }}.user_id,
        case when {{ logins }}.row_id is null then {{ rows }}.client_id else {{ logins }}.user_id end,
        {{ rows }}.session_id
    )
{%- endmacro %}
