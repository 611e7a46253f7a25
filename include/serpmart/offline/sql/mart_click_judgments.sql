-- Each pair's real and expected clicks. Python adds the smoothing and the grade.
with bias as (
    select surface, "position", expected_ctr, {{ divide('clicks', 'impressions') }} as raw_ctr, is_identified
    from {{ ref('mart_position_bias') }}
)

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
