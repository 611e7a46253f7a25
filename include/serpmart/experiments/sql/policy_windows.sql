-- For each policy that has sums on a day from `first` to `last`: its sums over that day and the days before it.
with sums as (
    select * from {{ ref('state_policy_sums', first=first - earlier_days, last=last) }}
)

select
    {% for name in names %}
        sum(sums.{{ name }}) as {{ name }},
    {% endfor %}
    ends.metric_date,
    surface,
    logged_ranker,
    policy
from sums as ends
inner join sums using (surface, logged_ranker, policy)
where
    ends.metric_date >= {{ literal(first) }}
    and datediff(ends.metric_date, sums.metric_date) between 0 and {{ earlier_days|attr('days') }}
group by ends.metric_date, surface, logged_ranker, policy
