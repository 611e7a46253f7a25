-- The Open Bandit Dataset: the item in each slot, and the chance that the policy put it there.
select
    md5(row_json) as search_id,
    timestamp as shown_at,
    position,
    item_id,
    propensity_score as propensity
from delivery
