-- A page whose every run of 32 slots sets as many bits as it has rows has no repeat, and needs no sorting.
with suspects as (
    select serp_id
    from {{ ref('int_matched_impressions') }}
    where serp_id is not null and slot is not null
    group by serp_id, floor(slot / 32)
    having bit_count(bit_or(cast(1 as bigint) << cast(slot % 32 as int))) < count(*)
),

ranked as (
    select
        impressions.row_id,
        impressions.local_day,
        impressions.serp_id,
        row_number() over same_slot as copy_number,
        impressions.item_id <> first_value(impressions.item_id) over same_slot as is_conflict
    from {{ ref('int_matched_impressions') }} as impressions
    semi join suspects on impressions.serp_id = suspects.serp_id
    where impressions.slot is not null
    window same_slot as (
        partition by impressions.serp_id, impressions.slot
        order by
            impressions.at_us asc nulls first, impressions.item_id asc, impressions.is_viewed desc nulls last,
            impressions.team asc nulls last, impressions.propensity asc nulls last,
            impressions.item_kind asc nulls last
    )
)

select
    row_id,
    local_day,
    serp_id,
    is_conflict
from ranked
where copy_number > 1
