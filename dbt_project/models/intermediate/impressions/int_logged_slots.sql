{{ config(materialized='view') }}

select
    {{ as_date('impressions.local_day') }} as built_date,
    impressions.page_us,
    impressions.serp_id,
    impressions.has_list,
    impressions.slot,
    impressions.item_id,
    impressions.is_viewed,
    impressions.team,
    impressions.item_kind,
    impressions.propensity
from {{ ref('int_matched_impressions') }} as impressions
anti join {{ ref('int_repeated_impressions') }} as repeats
    on impressions.row_id = repeats.row_id and impressions.serp_id = repeats.serp_id
where impressions.serp_id is not null and impressions.slot is not null and {{ is_built('impressions.local_day') }}
