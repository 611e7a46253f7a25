{% macro logged_user() -%}
    coalesce(user_id, client_id, session_id)
{%- endmacro %}

{# A row's user. Its client is replaced by the account that logged in, or by nothing if many accounts share it. #}
{% macro resolved_user(rows, is_client_replaced, login_user_id) -%}
    coalesce(
        {{ rows }}.user_id,
        case when {{ is_client_replaced }} then {{ login_user_id }} else {{ rows }}.client_id end,
        {{ rows }}.session_id
    )
{%- endmacro %}
