-- The input of the bias fit, with a number for each pair of query and item.
-- Pairs without a click say nothing about the bias, so they are summed as pair 0.
with clicked as (
    select surface, query, item_id, row_number() over (order by surface, query, item_id) as pair
    from {{ ref('click_model_cells') }}
    where clicks > 0
    group by surface, query, item_id
)

select
    cells.surface,
    coalesce(clicked.pair, 0) as pair,
    cells."position",
    sum(cells.impressions) as impressions,
    sum(cells.clicks) as clicks
from {{ ref('click_model_cells') }} as cells
left join clicked using (surface, query, item_id)
group by cells.surface, clicked.pair, cells."position"
