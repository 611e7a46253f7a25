{#
    For each row of `probes`, the row of `targets` with the same keys just before it, and the one just after.

    Both relations have the `keys`, `at_us` and the `ties`, which order rows of one instant; `is_probe` may be among
    them. Probes have a `probe_id` and targets a `target_id`. `carried` names the keys to give back.
    One sort does it, however many rows share a key.
#}
{% macro neighbours(probes, targets, keys, ties, carried=[]) -%}
    {%- set shared = (keys + ['at_us'] + ties) | reject('eq', 'is_probe') | join(', ') -%}
    select {{ (['probe_id'] + carried) | join(', ') }}, at_us, before_id, before_us, after_id, after_us
    from (
        select
            is_probe,
            {{ (['probe_id'] + carried) | join(', ') }},
            at_us,
            {{ skipping_nulls('lag', 'target_id') }} over in_order as before_id,
            {{ skipping_nulls('lag', 'target_us') }} over in_order as before_us,
            {{ skipping_nulls('lead', 'target_id') }} over in_order as after_id,
            {{ skipping_nulls('lead', 'target_us') }} over in_order as after_us
        from (
            select true as is_probe, probe_id, null as target_id, null as target_us, {{ shared }} from {{ probes }}
            union all
            select false, null, target_id, at_us, {{ shared }} from {{ targets }}
        ) as both_kinds
        window in_order as (partition by {{ keys | join(', ') }} order by at_us, {{ ties | join(' nulls last, ') }} nulls last)
    ) as with_neighbours
    where is_probe
{%- endmacro %}


{# `neighbours` where the targets are pages: at one instant they come before the probes, and in their own order. #}
{% macro neighbouring_pages(probes, pages, keys, carried=[]) -%}
    {{ neighbours(
        '(select *, null as page_order from ' ~ probes ~ ') as probes',
        '(select *, serp_id as target_id from ' ~ pages ~ ') as pages',
        keys,
        ['is_probe', 'page_order'],
        carried
    ) }}
{%- endmacro %}


{# Sorts the pages of one instant by id, then by the rest of their key. #}
{% macro page_order(pages) -%}
    concat_ws(
        chr(1),
        {{ pages }}.search_id,
        lpad(cast({{ pages }}.page as string), 10, '0'),
        coalesce({{ pages }}.query, ''),
        {{ pages }}.surface,
        lpad(cast({{ pages }}.twin_number as string), 10, '0')
    )
{%- endmacro %}


{# Of the output of `neighbours`, a column of the page before if that is in the window, else of the page after. #}
{% macro page_in_window(found, column) -%}
    case
        when {{ in_attribution_window(found ~ '.at_us', found ~ '.before_us') }} then {{ found }}.before_{{ column }}
        when {{ in_attribution_window(found ~ '.at_us', found ~ '.after_us') }} then {{ found }}.after_{{ column }}
    end
{%- endmacro %}
