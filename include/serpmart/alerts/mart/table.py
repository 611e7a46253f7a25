"""The columns of `mart_alert_daily`."""

from serpmart.base.tables import METRIC_DATE, Column, Table

# fmt: off
ALERT_DAILY = Table(
    "mart_alert_daily",
    "Each watched metric against its own history, and whatever else needs attention. Filter on is_alert.",
    (
        METRIC_DATE,
        Column("kind", "string", "metric, segment, blocked_item, sample_ratio, offline or unjudged."),
        Column("surface", "string", "The search box or recommendation slot. Empty where it is about all of them."),
        Column("subject", "string", "The segment, experiment, or collection and system. Otherwise empty."),
        Column("metric", "string", "What was judged."),
        Column("status", "string",
               "alert, better or normal; or why there is no verdict: pending, special_day, too_little_history or "
               "undecided."),
        Column("is_alert", "boolean", "Whether the status is alert."),
        Column("value", "double", "The day's value."),
        Column("expected", "double", "What earlier days predict."),
        Column("expected_low", "double", "The lowest value that counts as normal."),
        Column("expected_high", "double", "The highest. For the kind unjudged, the two are the bounds of the value."),
        Column("relative_change", "double", "(Value − expected) ÷ expected. -0.1 is a fall of 10%."),
        Column("z_score", "double", "The same distance in standard errors, of sampling and of day-to-day variation."),
        Column("baseline_days", "int", "The earlier days that the prediction rests on."),
        Column("against_date", "date", "An ordinary earlier day, to give to `serpmart explain --against`."),
        Column("special_day", "string", "The day's name in alerts.special_days."),
        Column("is_final", "boolean", "Whether the day's attribution window has closed."),
    ),
    key=("metric_date", "kind", "surface", "subject", "metric"),
)
# fmt: on
