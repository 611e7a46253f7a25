-- By day, the items that had one version for all of the day's pages.
select search_date, items.*
from {{ ref('ref_items') }} as items
inner join {{ ref('serving_spans') }} on valid_from_us <= first_us and valid_to_us > last_us
