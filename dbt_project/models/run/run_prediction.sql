with timed as (
    select distinct
        {{ logged_instant() }} as at_us,
        model,
        user_id,
        item_id,
        predicted,
        actual
    from {{ source('workspace', 'raw_predictions') }}
)

select
    {{ as_date(day_of('at_us')) }} as metric_date,
    model,
    predicted,
    actual
from timed
where {{ is_built(day_of('at_us')) }}
