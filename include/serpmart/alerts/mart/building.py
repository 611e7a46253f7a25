"""`mart_alert_daily`. A day's rows depend on the five weeks before it, so restating a day restates five weeks."""

from datetime import timedelta

from serpmart.alerts.mart.cut_short import CLICK_HOURS, days_cut_short
from serpmart.alerts.mart.series import ALERT_SERIES, alert_series
from serpmart.alerts.mart.table import ALERT_DAILY
from serpmart.alerts.watched import watched
from serpmart.base.days import day_range
from serpmart.config import Settings
from serpmart.marts.mart import DailyMart, Mart, Restated, SpanContext, SpanningMart, sql_mart

_DAY = timedelta(days=1)
_QUERIES = ("alert_days", "alert_hours", "alert_offline_days", "alert_offline_changes")
_DTYPES = {"string": "string", "double": "float64", "int": "Int32", "boolean": "boolean", "date": "string"}


def marts(settings: Settings) -> list[Mart]:
    watched(settings)  # refuses an unknown metric before anything is built
    return [
        DailyMart(ALERT_SERIES, alert_series, reads=(ALERT_SERIES.name,)),
        sql_mart(CLICK_HOURS),
        SpanningMart(ALERT_DAILY, alert_daily, reads=(ALERT_DAILY.name, ALERT_SERIES.name, *_QUERIES)),
    ]


def alert_daily(context: SpanContext) -> Restated:
    import pandas as pd

    from serpmart.alerts.baseline import HISTORY_DAYS
    from serpmart.alerts.judging import Calendar, judge
    from serpmart.alerts.mart.offline import judge_offline

    engine, published, history = context.engine, context.published, HISTORY_DAYS * _DAY
    statuses = engine.frame(context.sql("alert_days")).set_index("metric_date")
    final, outdated = (set(statuses.index[statuses[flag]]) for flag in ("is_final", "is_outdated"))
    affected = {later for day in {*context.days, *outdated} for later in day_range(day - _DAY, day + history)}
    affected |= {day - _DAY for day in context.blocked}
    days = [day for day in published.days if day in affected]
    if not days:
        return Restated(context.days, pd.DataFrame())
    # A day stops waiting for the rest of its logs when the next day is published or blocked.
    waiting = [day for day in days if day + _DAY not in statuses.index and day not in final]
    calendar = Calendar(set(published.days), final, *days_cut_short(context, waiting))
    published.attach(ALERT_SERIES.name, days[0] - history, days[-1], "alert_series")
    series = engine.frame("select * from alert_series")
    rows = [*judge(series, days, calendar, context.settings), *judge_offline(context, days)]
    # The types are given, because a column may have only NULLs.
    types = {column.name: _DTYPES[column.type] for column in ALERT_DAILY.columns}
    engine.put("judged_rows", pd.DataFrame(rows, columns=list(types)).astype(types))
    query = context.sql(ALERT_DAILY.name, first=days[0], last=days[-1], judged_days=days, final_days=final & {*days})
    return Restated(sorted({*days, *context.days}), query)
