-- By the values of one segment, the distinct metrics that count the same subject. They share one hash table.
with marks as (
    select
        {% for metric in metrics %}
            bool_or({{ metric.is_counted }}) as {{ metric.name }},
        {% endfor %}
        search_date, surface, {{ segment.column }} as segment_value, {{ subject }} as subject
    from {{ ref('segmented_searches') }}
    group by search_date, surface, {{ segment.column }}, {{ subject }}
)

select
    {% for metric in metrics %}
        case when has_queries or {{ literal(not metric.is_per_query) }} then {{ metric.count_marked("subject") }} end
            as {{ metric.name }},
    {% endfor %}
    search_date, surface, segment_value
from marks
left join {{ ref('days_with_queries') }} using (search_date)
group by search_date, surface, segment_value, has_queries
