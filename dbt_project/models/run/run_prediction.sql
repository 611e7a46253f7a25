-- Without a user and an item, rows can be alike by chance. They count as often as any one delivery has them.
with numbered as (
    select
        at_us,
        model,
        user_id,
        item_id,
        predicted,
        actual,
        case
            when user_id is null or item_id is null
                then row_number() over (
                    partition by delivery_id, logged_us, has_zone, model, user_id, item_id, predicted, actual
                    order by row_id
                )
        end as copy_number
    from {{ ref('stg_predictions') }}
),

timed as (
    select distinct * from numbered
)

select
    {{ as_date(day_of('at_us')) }} as metric_date,
    model,
    predicted,
    actual
from timed
where {{ is_built(day_of('at_us')) }}
