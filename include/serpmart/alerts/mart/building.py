"""`mart_alert_daily`. A day's rows depend on the five weeks before it, so restating a day restates five weeks."""

from datetime import date, timedelta

from serpmart.alerts.mart.cut_short import CLICK_HOURS, click_hours, events_cut_short, requests_cut_short
from serpmart.alerts.mart.faults import blocked_items, offline_quality, sample_ratios
from serpmart.alerts.mart.series import ALERT_SERIES, alert_series
from serpmart.alerts.mart.table import ALERT_DAILY
from serpmart.alerts.watched import watched
from serpmart.base.days import day_range
from serpmart.config import Settings
from serpmart.marts.mart import DailyMart, Mart, Restated, SpanContext, SpanningMart

_DAY = timedelta(days=1)
_DTYPES = {"string": "string", "double": "float64", "int": "Int32", "boolean": "boolean", "date": "object"}


def marts(settings: Settings) -> list[Mart]:
    watched(settings)  # refuses an unknown metric before anything is built
    return [
        DailyMart(ALERT_SERIES, alert_series),
        DailyMart(CLICK_HOURS, click_hours),
        SpanningMart(ALERT_DAILY, alert_daily),
    ]


def alert_daily(context: SpanContext) -> Restated:
    import pandas as pd

    from serpmart.alerts.baseline import HISTORY_DAYS
    from serpmart.alerts.judging import SHARES, Calendar, judge

    engine, published, settings = context.engine, context.published, context.settings
    history = HISTORY_DAYS * _DAY
    delivered, final, turned = _day_statuses(context)
    reached = {later for day in {*context.days, *turned} for later in day_range(day - _DAY, day + history)}
    days = [day for day in published.days if day in reached]
    if not days:
        return Restated(context.days, pd.DataFrame())
    published.attach(ALERT_SERIES.name, days[0] - history, days[-1], "alert_series")
    # A feed that has truly stopped gets the next day blocked, and that day's arrival ends the wait too.
    last_days = [day for day in days if day + _DAY not in delivered and day not in final]
    calendar = Calendar(
        set(published.days), final, requests_cut_short(context, last_days), events_cut_short(context, last_days)
    )
    rows = [
        *judge(engine.frame("select * from alert_series"), days, calendar, settings),
        *blocked_items(context, days),
        *sample_ratios(context, days),
        *offline_quality(context, days, HISTORY_DAYS, settings.alerts.false_alarm_rate * SHARES["offline"]),
    ]
    for row in rows:
        day, expected = row["metric_date"], row.get("expected")
        row |= {
            "surface": row.get("surface", ""),
            "subject": row.get("subject", ""),
            "is_alert": row["status"] == "alert",
            "relative_change": (row["value"] - expected) / abs(expected) if expected else None,
            "against_date": row.get("against_date"),
            "special_day": settings.alerts.special_day(day),
            "is_final": day in final,
        }
    frame = pd.DataFrame(rows, columns=ALERT_DAILY.column_names)
    return Restated(
        sorted({*days, *context.days}), frame.astype({c.name: _DTYPES[c.type] for c in ALERT_DAILY.columns})
    )


def _day_statuses(context: SpanContext) -> tuple[set[date], set[date], set[date]]:
    """The days that are published or blocked, the final ones, and those whose alerts don't know that they are.

    A day can turn final without being built again.
    """
    context.published.attach("mart_day_status", name="alert_status")
    context.published.attach(ALERT_DAILY.name, name="stored_alerts")
    days = context.engine.frame("""
        select metric_date, is_final, coalesce(is_final <> was_final, false) as has_turned
        from alert_status
        left join (select distinct metric_date, is_final as was_final from stored_alerts) as judged
            using (metric_date)""")
    dates = days["metric_date"]
    return set(dates), set(dates[days["is_final"]]), set(dates[days["has_turned"]])
