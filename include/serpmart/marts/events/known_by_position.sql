-- By day and surface, the sums that can be split by position. The others are NULL.
select * from {{ ref('known_by_key') }}
where split_by = 'position'
