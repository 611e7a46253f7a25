with misses as (
    select metric_date, model, abs(predicted - actual) as miss from {{ ref('run_prediction') }}
)

select
    metric_date,
    model,
    count(*) as predictions,
    sum(miss * miss) as squared_error,
    sum(miss) as absolute_error,
    sqrt(avg(miss * miss)) as rmse,
    avg(miss) as mae
from misses
where miss is not null
group by metric_date, model
