-- Pages and events are counted again as they come out of the models, so that the audit sees any that were lost.
with kept as (
    {% for input, rows in [('searches', 'int_placed_pages'), ('events', 'int_placed_events')] %}
        select
            {{ as_date('local_day') }} as built_date,
            '{{ input }}' as input,
            count(*) as rows_kept
        from {{ ref(rows) }}
        where {{ is_built('local_day') }}
        group by local_day
        union all
    {% endfor %}
    select
        built_date,
        input,
        rows_stored - rows_duplicate as rows_kept
    from {{ ref('int_impression_counts') }}
),

stored as (
    select * from {{ ref('int_search_counts') }}
    union all
    select * from {{ ref('int_event_counts') }}
    union all
    select * from {{ ref('int_impression_counts') }}
)

select
    stored.built_date as metric_date,
    stored.input,
    stored.rows_stored,
    stored.rows_unreadable,
    stored.rows_duplicate,
    stored.rows_conflicting,
    coalesce(kept.rows_kept, 0) as rows_kept
from stored
left join kept on stored.built_date = kept.built_date and stored.input = kept.input
