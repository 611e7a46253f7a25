-- The variance of users' own preferences in past interleaving tests: how much two searches of one user agree.
with units as (
    select
        experiment,
        team,
        rival,
        sum(team_wins - rival_wins) as win_lead,
        sum(team_wins + rival_wins) as decisive,
        sum(clicked) as clicked
    from {{ ref('state_interleaving_user') }}
    group by experiment, team, rival, user_id, lone_serp_id
),

tests as (
    select
        sum(win_lead * win_lead - decisive) as agreement,
        sum(clicked * (clicked - 1)) as pairs,
        sum(win_lead) / sum(clicked) as preference
    from units
    where clicked > 0
    group by experiment, team, rival
)

select greatest(0, sum(agreement - pairs * preference * preference) / sum(pairs)) as taste_variance
from tests
having sum(pairs) >= {{ least_pairs }}
