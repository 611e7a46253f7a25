-- The Open Bandit Dataset: a click is a column of the slot's row, and has no time of its own.
select
    md5(row_json) as search_id,
    timestamp as occurred_at,
    'click' as type,
    position,
    item_id
from delivery
where click = '1'
