"""The marts of online experiments: A/B tests, interleaving and off-policy estimates."""

from serpmart.config import Settings
from serpmart.experiments.marts import ab, interleaving, policies
from serpmart.experiments.marts.restating import Results, detail_mart
from serpmart.experiments.marts.runs import ARMS
from serpmart.experiments.marts.tables import AB_TESTS, DECISIONS, INTERLEAVING, SEGMENTS
from serpmart.marts.mart import Mart, sql_mart


def marts(settings: Settings) -> list[Mart]:
    tests, drafts = Results(AB_TESTS, "ab", ab.read), Results(INTERLEAVING, "interleaving", interleaving.read)
    return [
        *ab.marts(settings, tests),
        *interleaving.marts(drafts),
        detail_mart(SEGMENTS, tests),
        detail_mart(DECISIONS, tests, drafts),
        *policies.MARTS,
        sql_mart(ARMS),
    ]
