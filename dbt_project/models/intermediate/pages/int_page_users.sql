{{ config(materialized='view') }}

select
    pages.built_date,
    coalesce(later.search_us, pages.at_us) as search_us,
    pages.serp_id,
    logins.serp_id is not null as is_client_replaced,
    logins.user_id as login_user_id,
    continuing.session_us,
    coalesce(continuing.session_us, pages.at_us) as session_start_us
from {{ ref('int_kept_pages') }} as pages
left join {{ ref('int_page_logins') }} as logins on pages.serp_id = logins.serp_id
left join {{ ref('int_continuing_pages') }} as continuing on pages.serp_id = continuing.serp_id
left join {{ ref('int_later_pages') }} as later on pages.serp_id = later.serp_id
where {{ is_built('pages.local_day') }} and (logins.serp_id is not null or continuing.serp_id is not null)
