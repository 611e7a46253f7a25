{% set kept_impressions %}
    (
        select impressions.local_day from {{ ref('int_impressions') }} as impressions
        anti join {{ ref('int_repeated_impressions') }} as repeats on impressions.row_id = repeats.row_id
    )
{% endset %}

with tallies as (
    {% for input, stored, repeats, kept in [
        ('searches', ref('stg_searches'), ref('int_repeats') ~ " where input = 'searches'", ref('int_serps')),
        ('events', ref('stg_events'), ref('int_repeats') ~ " where input = 'events'", ref('int_placed_events')),
        ('impressions', ref('int_impressions'), ref('int_repeated_impressions'), kept_impressions),
    ] %}
        {{ 'union all' if not loop.first }}
        {% for rows, tally in [
            (stored, 'count(*) as stored, count(unreadable) as unreadable, 0 as duplicate, 0 as conflicting, 0 as kept'),
            (repeats, '0, 0, count(*), count(*) filter (where is_conflict), 0'),
            (kept, '0, 0, 0, 0, count(*)'),
        ] %}
            {{ 'union all' if not loop.first }}
            select
                '{{ input }}' as input,
                local_day,
                {{ tally }}
            from {{ rows }}
            group by local_day
        {% endfor %}
    {% endfor %}
)

select
    {{ as_date('local_day') }} as metric_date,
    input,
    sum(stored) as rows_stored,
    sum(unreadable) as rows_unreadable,
    sum(duplicate) as rows_duplicate,
    sum(conflicting) as rows_conflicting,
    sum(kept) as rows_kept
from tallies
where {{ is_built('local_day') }}
group by local_day, input
