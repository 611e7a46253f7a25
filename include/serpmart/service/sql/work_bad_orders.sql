-- The queries that would get at least 10% more clicks if their items were ranked by appeal, and the item to promote.
{# An item's appeal is moved towards its query's mean, with the weight of this many clicks. #}
{% set prior_clicks = 3 %}
with pairs as (
    select
        surface, query, item_id, clicks, expected_clicks,
        sum(clicks) over same_query / sum(expected_clicks) over same_query as query_coec
    from {{ ref('mart_click_judgments') }}
    where expected_clicks >= 1 and item_id not in (select item_id from {{ ref('work_unavailable') }})
    window same_query as (partition by surface, query)
),

appeals as (
    select
        *,
        expected_clicks * query_coec as fair_clicks,
        (clicks + {{ prior_clicks }}) / (expected_clicks * query_coec + {{ prior_clicks }}) as appeal
    from pairs
),

places as (
    select
        *,
        row_number() over (partition by surface, query order by round(appeal, 9) desc, item_id asc) as deserved,
        row_number() over (partition by surface, query order by expected_clicks desc, item_id asc) as place
    from appeals
),

-- The most appealing item gets the exposure of the most exposed item, the second that of the second, and so on.
-- Stored values are subtracted, so that an item which keeps its exposure gains exactly 0.
moves as (
    select items.*, (slots.expected_clicks - items.expected_clicks) * items.query_coec as more_exposure
    from places as items
    inner join places as slots
        on items.surface = slots.surface and items.query = slots.query and items.deserved = slots.place
),

promotions as (
    select
        surface, query, item_id,
        row_number() over (partition by surface, query order by round(appeal * more_exposure, 6) desc, item_id asc)
            as place
    from moves
    where more_exposure > 0 and round(2 * (sqrt(clicks) - sqrt(fair_clicks)), 9) >= {{ standard_errors }}
),

lifts as (
    select surface, query, {{ divide("sum(appeal * more_exposure)", "sum(appeal * fair_clicks)") }} as lift
    from moves
    group by surface, query
)

select surface, query, lift, item_id
from lifts
inner join promotions using (surface, query)
where place = 1 and round(lift, 9) >= 0.1
