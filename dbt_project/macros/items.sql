{# A row for each item that these pages showed, by their list or else by their logged impressions. #}
{% macro items_shown_by(pages, columns) -%}
    {%- set of_page = 'pages.' ~ columns | join(', pages.') -%}
    select {{ columns | join(', ') }}, item_id
    from ({{ one_row_per_item(
        '(select ' ~ of_page ~ ', lists.item_ids, lists.teams, lists.item_kinds from ' ~ ref('stg_result_lists')
        ~ ' as lists inner join ' ~ pages ~ ' as pages on lists.row_id = pages.row_id) as listed',
        columns
    ) }}) as items
    union all
    select {{ of_page }}, logged.item_id
    from {{ ref('int_logged_slots') }} as logged
    inner join {{ pages }} as pages on logged.serp_id = pages.serp_id
    where not logged.has_list
{%- endmacro %}


{# Where a list first has an item, from 1. #}
{% macro slot_in(item_ids, item_id) -%}
    case when {{ item_id }} is not null then nullif(array_position({{ item_ids }}, {{ item_id }}), 0) end
{%- endmacro %}


{# An event's logged position, across pages. One that isn't past its page's start counts from that start. #}
{% macro own_position(events, pages) -%}
    {{ events }}.position
    + case when {{ events }}.position <= {{ pages }}.start_position then {{ pages }}.start_position else 0 end
{%- endmacro %}


{# Some applications count positions from 0: those that log a 0 that day. `rows` has position_group and local_day. #}
{% macro zero_based_groups(rows) -%}
    select distinct position_group, local_day from {{ rows }} where position = 0 and position_group is not null
{%- endmacro %}
