-- By day and surface, the sums that can be split by item. The others are NULL.
select * from {{ ref('known_by_key') }}
where split_by = 'item_id'
