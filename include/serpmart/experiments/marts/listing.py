"""The marts of online experiments: A/B tests, interleaving and off-policy estimates."""

from serpmart.config import Settings
from serpmart.experiments.marts import ab as experiment_ab
from serpmart.experiments.marts import interleaving as experiment_interleaving
from serpmart.experiments.marts import policies as experiment_policies
from serpmart.experiments.marts.days import ARMS
from serpmart.experiments.marts.tables import INTERLEAVING, POLICIES
from serpmart.marts.mart import DailyMart, DayContext, Mart, SpanningMart


def marts(settings: Settings) -> list[Mart]:
    return [
        experiment_ab.user_mart(settings),
        DailyMart(experiment_interleaving.CREDIT, experiment_interleaving.credit),
        DailyMart(ARMS, _arms),
        DailyMart(experiment_policies.WEIGHTS, experiment_policies.weights),
        experiment_ab.ab_mart(settings),
        SpanningMart(INTERLEAVING, experiment_interleaving.build),
        SpanningMart(POLICIES, experiment_policies.build),
    ]


def _arms(_: DayContext) -> str:
    return f"""
        select metric_date, experiment, variant as arm, cast(null as string) as rival from {experiment_ab.USERS}
        union select metric_date, experiment, team, rival from {experiment_interleaving.CREDIT.name}
    """
