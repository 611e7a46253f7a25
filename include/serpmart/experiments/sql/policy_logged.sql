select * from {{ ref('policy_impressions') }}
where propensity > 0 and propensity <= 1
