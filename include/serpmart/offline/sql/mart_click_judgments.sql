-- Each pair's real and expected clicks. Python adds the smoothing and the grade.
with bias as (
    select surface, "position", expected_ctr, {{ divide('clicks', 'impressions') }} as raw_ctr, is_identified
    from {{ ref('mart_position_bias') }}
),

pairs as (
    select
        cells.surface,
        cells.query,
        cells.item_id,
        sum(cells.impressions) as impressions,
        sum(cells.clicks) as clicks,
        round(sum(cells.impressions * bias.expected_ctr), 9) as expected_clicks,
        round(sum(cells.impressions * bias.raw_ctr), 9) as usual_clicks,
        sum(cells.impressions * bias.expected_ctr * (cast(bias.is_identified as int) - 0.5)) > 0 as is_bias_identified
    from {{ ref('click_model_cells') }} as cells
    inner join bias using (surface, "position")
    group by cells.surface, cells.query, cells.item_id
    having sum(cells.impressions * bias.expected_ctr) > 0
)

select *, 1 as pair_count from pairs
where clicks > 0 or expected_clicks >= 1
union all
-- The other pairs are not published. They only help to fit the prior, so equal ones are counted together.
select
    surface,
    null as query,
    null as item_id,
    0 as impressions,
    0 as clicks,
    expected_clicks,
    usual_clicks,
    false as is_bias_identified,
    count(*) as pair_count
from pairs
where clicks = 0 and expected_clicks < 1
group by surface, expected_clicks, usual_clicks
