"""`mart_action_daily`: the actions credited to searches, by their name."""

from dataclasses import replace

from serpmart.base.tables import METRIC_DATE, SURFACE, Column, Table
from serpmart.config import Settings
from serpmart.marts.mart import DailyMart, Mart
from serpmart.metrics.registry import BUILT_IN, count, ratio
from serpmart.metrics.search_metric import with_ratios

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
        needs="action events",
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
        needs="action events",
        better="higher",
    ),
)
ACTION_DAILY = Table(
    "mart_action_daily",
    "Actions credited to searches, by day, surface and type.",
    (METRIC_DATE, SURFACE, Column("action_type", "string", "The event's name, in lower case."), *_METRICS),
    key=("metric_date", "surface", "action_type"),
)

_TOTALS = """
    select
        days.metric_date,
        days.surface,
        actions.type as action_type,
        count(*) as actions,
        nullif(count(distinct searches.acting_user_id), 0) as action_users,
        count(distinct searches.first_serp_id) as action_searches,
        days.searches
    from fct_interaction as actions
    inner join fct_search as searches on actions.first_serp_id = searches.first_serp_id
    inner join mart_search_daily as days on searches.search_date = days.metric_date and searches.surface = days.surface
    where actions.kind = 'action' and actions.is_counted
    group by days.metric_date, days.surface, actions.type, days.searches
"""


def marts(settings: Settings) -> list[Mart]:
    return [DailyMart(ACTION_DAILY, lambda context: with_ratios(_METRICS, _TOTALS))]
