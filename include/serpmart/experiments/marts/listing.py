"""The marts of online experiments: A/B tests, interleaving and off-policy estimates."""

from serpmart.config import Settings
from serpmart.experiments.marts import ab, interleaving, policies
from serpmart.experiments.marts.runs import ARMS
from serpmart.marts.mart import Mart, sql_mart


def marts(settings: Settings) -> list[Mart]:
    return [*ab.marts(settings), *interleaving.MARTS, *policies.MARTS, sql_mart(ARMS)]
