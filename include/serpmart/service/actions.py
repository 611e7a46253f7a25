"""`mart_action_daily`: the actions credited to searches, by their name."""

from dataclasses import replace

from serpmart.base.tables import METRIC_DATE, SURFACE, Column, Need, Table
from serpmart.config import Settings
from serpmart.marts.mart import Mart, sql_mart
from serpmart.metrics.registry import BUILT_IN, count, ratio

_SHARED = {metric.name: metric for metric in BUILT_IN}
_METRICS = (
    _SHARED["actions"],
    _SHARED["action_users"],
    count(
        "action_searches",
        name_en="Searches with the action",
        name_ja="アクションがあった検索数",
        description="Searches credited with an action of the type.",
        per_search="cast(actions > 0 as int)",
        needs=Need.ACTIONS,
        better="higher",
    ),
    replace(
        _SHARED["searches"],
        is_additive=False,
        description="All of the surface's searches that day, on each action's row.",
    ),
    ratio(
        "action_rate",
        name_en="Action rate",
        name_ja="アクション率",
        description="Searches with the action ÷ searches.",
        numerator="action_searches",
        denominator="searches",
        needs=Need.ACTIONS,
        better="higher",
    ),
)
ACTION_DAILY = Table(
    "mart_action_daily",
    "Actions credited to searches, by day, surface and type.",
    (METRIC_DATE, SURFACE, Column("action_type", "string", "The event's name, in lower case."), *_METRICS),
    key=("metric_date", "surface", "action_type"),
)


def marts(settings: Settings) -> list[Mart]:
    return [sql_mart(ACTION_DAILY)]
