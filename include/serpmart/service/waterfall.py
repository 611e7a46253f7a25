"""From the log to the figure: the rows that each step leaves out, and CTR as other tools define it."""

from serpmart.base.tables import METRIC_DATE, SURFACE, Column, Table
from serpmart.config import Settings
from serpmart.marts.mart import Mart, Restated, SpanContext, SpanningMart, sql_mart

# Each flow's steps in order. The first adds the rows that were delivered.
STEPS = {
    "searches": ("delivered", "rejected", "duplicate", "other_day", "failed", "bot", "typing", "later_page"),
    "clicks": ("delivered", "rejected", "duplicate", "not_click", "other_day", "no_search", "uncounted_page"),
}
CTR_DEFINITIONS = ("searches", "found_searches", "pages", "requests", "sessions", "clicks_per_search", "impressions")

WATERFALL_DAILY = Table(
    "mart_waterfall_daily",
    "From rows delivered to searches and clicks counted, by day. A flow's changes add up to searches or item_views.",
    (
        METRIC_DATE,
        Column("flow", "string", "searches or clicks."),
        Column("step_number", "int", "The order of the flow's steps."),
        Column("step", "string", " ".join(f"For {flow}: {', '.join(steps)}." for flow, steps in STEPS.items())),
        Column("surface", "string", "The search box or recommendation slot. Empty for a step that knows none."),
        Column("change", "bigint", "The rows that the step adds, or takes away if negative."),
    ),
    key=("metric_date", "flow", "step", "surface"),
)

CTR_DEFINITION_DAILY = Table(
    "mart_ctr_definition_daily",
    "Click-through rate under each common definition, by day and surface. Sum the two counts over days.",
    (
        METRIC_DATE,
        SURFACE,
        Column("definition", "string", f"{', '.join(CTR_DEFINITIONS)}. The first is the metric ctr."),
        Column("numerator", "bigint", "What was clicked, or the clicks."),
        Column("denominator", "bigint", "What could be clicked."),
        Column("value", "double", "Numerator ÷ denominator."),
    ),
    key=("metric_date", "surface", "definition"),
)


def marts(settings: Settings) -> list[Mart]:
    # The counts of delivered rows are known only at publishing, so the waterfall is built then.
    return [sql_mart(CTR_DEFINITION_DAILY), SpanningMart(WATERFALL_DAILY, _waterfall, reads=[WATERFALL_DAILY.name])]


def _waterfall(context: SpanContext) -> Restated:
    first, last = min(context.days), max(context.days)
    return Restated(context.days, context.sql(WATERFALL_DAILY.name, first=first, last=last, steps=STEPS))
