-- The days and surfaces on which one segment has more than one value.
select search_date, surface
from {{ ref('segment_totals') }}
group by search_date, surface
having min({{ segment.column }}) <> max({{ segment.column }})
