-- The export has no search id, so a page is known by its visitor, session, address and term. Coming back to it is the
-- same page for half an hour. Each view by a visitor without an id is a page.
with views as (
    select
        *,
        (at_us - min(at_us) over (partition by place)) // 1800000000 as half_hours
    from _events
    where event_name = 'view_search_results'
)

select
    *,
    md5(concat_ws(' ', place, case
        when visitor is null then at_us
        when half_hours > 0 then min(at_us) over (partition by place, half_hours)
    end, nullif(term, first(term) over (partition by place order by at_us, term)))) as search_id
from views
