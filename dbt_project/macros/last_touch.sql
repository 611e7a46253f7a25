{#
    The page of each probe's latest earlier touch, where that page is within the attribution window.

    Both relations have event_key, event_id, kind_order, user_id, item_id and at_us; touches have serp_id and serp_us.
    A probe has a row for its item and one for its parent.
#}
{% macro last_touch(probes, touches) -%}
    select event_key, serp_id, serp_us
    from (
        select
            found.probe_id as event_key,
            found.at_us,
            touches.serp_id,
            touches.serp_us,
            row_number() over (
                partition by found.probe_id
                order by touches.at_us desc, touches.kind_order desc, touches.event_id desc nulls first, touches.event_key desc
            ) as recency
        from ({{ neighbours(
            '(select *, event_key as probe_id, 0 as own_order from ' ~ probes ~ ') as probes',
            '(select *, event_key as target_id, 1 as own_order from ' ~ touches ~ ') as targets',
            ['user_id', 'item_id'],
            ['kind_order', 'event_id', 'event_key', 'own_order']
        ) }}) as found
        inner join {{ touches }} as touches on found.before_id = touches.event_key
    ) as latest
    where recency = 1 and {{ in_attribution_window('at_us', 'serp_us') }}
{%- endmacro %}
