"""`mart_alert_daily`. A day's rows depend on the five weeks before it, so restating a day restates five weeks."""

from datetime import date, timedelta
from statistics import median

from serpmart.alerts.watched import watched
from serpmart.config import Settings
from serpmart.days import day_range
from serpmart.metrics.alerts_faults import blocked_items, offline_quality, sample_ratios
from serpmart.metrics.alerts_series import ALERT_SERIES, alert_series
from serpmart.metrics.alerts_table import ALERT_DAILY
from serpmart.metrics.mart import DailyMart, Mart, Restated, SpanContext, SpanningMart

_DAY = timedelta(days=1)
_DTYPES = {"string": "string", "double": "float64", "int": "Int32", "boolean": "boolean", "date": "object"}


def marts(settings: Settings) -> list[Mart]:
    watched(settings)  # refuses an unknown metric before anything is built
    return [DailyMart(ALERT_SERIES, alert_series), SpanningMart(ALERT_DAILY, alert_daily)]


def alert_daily(context: SpanContext) -> Restated:
    import pandas as pd

    from serpmart.alerts.baseline import HISTORY_DAYS
    from serpmart.alerts.judging import SHARES, Calendar, judge

    engine, published, settings = context.engine, context.published, context.settings
    history = HISTORY_DAYS * _DAY
    final, turned = _finality(context)
    reached = {later for day in {*context.days, *turned} for later in day_range(day - _DAY, day + history)}
    days = [day for day in published.days if day in reached]
    if not days:
        return Restated(context.days, pd.DataFrame())
    published.attach(ALERT_SERIES.name, days[0] - history, days[-1], "alert_series")
    calendar = Calendar(set(published.days), final, _cut_short(context, days) - final)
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


def _finality(context: SpanContext) -> tuple[set[date], set[date]]:
    """The final days, and those whose alerts don't know it yet: a day can turn final without being built again."""
    context.published.attach("mart_day_status", name="alert_status")
    context.published.attach(ALERT_DAILY.name, name="stored_alerts")
    days = context.engine.frame("""
        select metric_date, is_final, coalesce(is_final <> was_final, false) as has_turned
        from alert_status
        left join (select distinct metric_date, is_final as was_final from stored_alerts) as judged
            using (metric_date)""")
    return set(days["metric_date"][days["is_final"]]), set(days["metric_date"][days["has_turned"]])


def _cut_short(context: SpanContext, days: list[date]) -> set[date]:
    """Days with no next day yet, whose requests stop earlier than usual, as when files are cut in another zone."""
    published = set(context.published.days)
    context.published.attach("mart_system_hourly", days[0] - 7 * _DAY, days[-1], "alert_hours")
    hours = context.engine.frame('select metric_date, max("hour") from alert_hours group by metric_date')
    last_hour = dict(hours.itertuples(index=False))
    cut_short = set()
    for day in days:
        usual = [last_hour[before] for before in day_range(day - 7 * _DAY, day - _DAY) if before in last_hour]
        if day + _DAY not in published and usual and last_hour.get(day, -24) < median(usual) - 2:
            cut_short.add(day)
    return cut_short
