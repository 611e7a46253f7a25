-- One pair's credit by day and unit, seen from `team`. A lead is the team's count less the control's.
select
    metric_date,
    user_id,
    lone_serp_id,
    'all' as first_arm,
    'all' as last_arm,
    searches,
    clicked,
    team_shown + rival_shown as shown,
    case when team = {{ literal(team) }} then 1 else -1 end * (team_wins - rival_wins) as win_lead,
    case when team = {{ literal(team) }} then team_wins else rival_wins end as wins,
    case when team = {{ literal(team) }} then 1 else -1 end * (team_firsts - rival_firsts) as first_lead,
    case when team = {{ literal(team) }} then team_firsts else rival_firsts end as firsts,
    case when team = {{ literal(team) }} then 1 else -1 end * (team_shown - rival_shown) as shown_lead
from {{ ref('state_interleaving_user', first=run.start, last=last) }}
where experiment = {{ literal(run.name) }} and {{ is_in('team', pair) }} and {{ is_in('rival', pair) }}
