-- fct_search with a column for each segment. Most queries are in the tail, so only the others are looked up.
with frequent as (
    select * from {{ ref('mart_query_daily') }}
    where query_band in ('head', 'torso')
),

banded as (
    select searches.*, coalesce(frequent.query_band, case when searches.query <> '' then 'tail' end) as query_band
    from {{ ref('fct_search') }} as searches
    left join frequent
        on
            searches.search_date = frequent.metric_date and searches.surface = frequent.surface
            and searches.query = frequent.query
)

select
    {% for segment in segments %}
        coalesce({{ segment.value }}, '{{ NO_VALUE }}') as {{ segment.column }},
    {% endfor %}
    *
from banded
