select metric_date, experiment, variant as arm, cast(null as string) as rival from {{ ref('state_experiment_user') }}
union
select metric_date, experiment, team as arm, rival from {{ ref('state_interleaving_user') }}
