{% set distinct_names = search_distincts | join(", ", "name") %}
with stacked as (
    {% for segment in segments %}
        select {{ literal(segment.name) }} as segment_name, {{ segment.column }} as segment_value, *
        from {{ ref('segment_totals') }}
        {% if segment.is_optional %}
            where search_date in (
                select search_date from {{ ref('segment_totals') }}
                where {{ segment.column }} <> '{{ NO_VALUE }}'
            )
        {% endif %}
        {% if not loop.last %}union all{% endif %}
    {% endfor %}
),

sums as (
    select
        {% for metric in search_totals + click_totals %}
            sum({{ identifier(metric.name) }}) as {{ identifier(metric.name) }},
        {% endfor %}
        search_date, surface, segment_name, segment_value
    from stacked
    group by search_date, surface, segment_name, segment_value
),

distincts as (
    {% for segment in segments %}
        select search_date, surface, {{ literal(segment.name) }} as segment_name, segment_value, {{ distinct_names }}
        from (
            select distinct search_date, surface, {{ segment.column }} as segment_value
            from {{ ref('segment_totals') }}
        ) as cells
        {% for relation in distinct_counts[segment.name] %}
            inner join {{ relation }} using (search_date, surface, segment_value)
        {% else %}
            -- The segment has one value, so its counts are those of the whole day.
            inner join (
                select metric_date as search_date, surface, {{ distinct_names }} from {{ ref('mart_search_daily') }}
            ) as whole using (search_date, surface)
        {% endfor %}
        {% if not loop.last %}union all{% endif %}
    {% endfor %}
)

select search_date as metric_date, *, {{ ratios(table.columns) }}
from sums
inner join distincts using (search_date, surface, segment_name, segment_value)
