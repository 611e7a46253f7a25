-- running_tallies by each segment's value. Beyond a segment's `most_values` largest, the values are summed as one.
with by_segment as (
    select *, explode(split(cell, chr(31))) as pair from cell_tallies
    where arm is not null and cell is not null
),

sized as (
    select
        *,
        split_part(pair, chr(30), 1) as segment_name,
        split_part(pair, chr(30), 2) as segment_value,
        sum({{ columns[("1", "1")] }}) over (partition by metric_date, pair) as units
    from by_segment
),

named as (
    select
        *,
        case
            when dense_rank() over largest_first <= {{ most_values }} then segment_value else '(other)'
        end as kept_value
    from sized
    where {{ is_in('segment_name', segments) }}
    window largest_first as (partition by metric_date, segment_name order by units desc, segment_value asc)
)

select
    {% for column in columns.values() %}
        sum({{ column }}) as p{{ loop.index0 }},
    {% endfor %}
    metric_date,
    segment_name,
    kept_value as segment_value,
    arm
from named
group by metric_date, segment_name, kept_value, arm
order by metric_date, segment_name, kept_value, arm
