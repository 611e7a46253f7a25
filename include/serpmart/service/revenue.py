"""Search's share of revenue, and what is left after refunds."""

from datetime import timedelta
from functools import partial
from math import ceil

from serpmart.base.tables import METRIC_DATE, Column, Metric, Need, Table
from serpmart.marts.mart import Restated, SpanContext
from serpmart.metrics.search_metric import Ratio

_money = partial(Metric, type="double", family="service", unit="money", needs=Need.REVENUE)
# fmt: off
REVENUE_METRICS = (
    _money("refunds", name_en="Refunds", name_ja="返金額", is_additive=True, better="lower", needs=Need.REFUNDS,
           description="Money given back for the credited order lines, within refund_days of the order."),
    _money("net_revenue", name_en="Net revenue", name_ja="純売上", is_additive=True, better="higher",
           description="Revenue − refunds."),
    _money("total_revenue", name_en="Total revenue", name_ja="全体の売上",
           description="All of the day's revenue, credited or not, on each surface's row."),
    Ratio("revenue_share", "double", "Revenue ÷ total revenue.", family="service", unit="ratio", better="higher",
          name_en="Share of revenue", name_ja="検索経由売上比率", numerator="revenue", denominator="total_revenue",
          needs=Need.REVENUE),
)
# fmt: on

REFUND_DAY = Table(
    "state_refund_day",
    "The days that have a refund.",
    (METRIC_DATE, Column("refund_events", "bigint", "Refunds made on the day.")),
    key=("metric_date",),
)


def restate_refunds(table: Table, context: SpanContext) -> Restated | None:
    """Compute again the refunds of every day that the changed days can affect. Other days keep theirs."""
    if not context.has_rows(context.ref("refund_signs")):
        return None
    definitions = context.settings.definitions
    # An order's lines can be credited to searches this many days apart.
    spread = timedelta(days=ceil(definitions.attribution_hours / 24) + 2)
    reach = timedelta(days=definitions.refund_days) + spread
    first, last = min(context.days) - reach, max(context.days) + reach
    context.ref("refunded_lines", first_line=first - reach, first_refund=first - spread, last_read=last + reach)
    if context.published.first_day_with_facts:
        first = max(first, context.published.first_day_with_facts + spread)
    kept = [name for name in table.column_names if name not in ("refunds", "net_revenue")]
    return Restated(None, context.sql("days_with_refunds", kept_columns=kept, first=first, last=last))
