"""Search's share of revenue, and what is left after refunds."""

from datetime import date, timedelta
from functools import partial
from math import ceil

from serpmart.base.tables import METRIC_DATE, Column, Metric, Need, Table
from serpmart.config import Settings
from serpmart.engines.sql import divide, identifier, is_in, literal
from serpmart.marts.mart import DailyMart, Restated, SpanContext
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

REFUND_DAYS = DailyMart(
    Table(
        "state_refund_day",
        "The days that have a refund.",
        (METRIC_DATE, Column("refund_events", "bigint", "Refunds made on the day.")),
        key=("metric_date",),
    ),
    lambda context: "select metric_date, count(*) as refund_events from fct_refund group by metric_date",
)


def _order_id(settings: Settings) -> str:
    placeholders = sorted({name.lower() for name in settings.definitions.placeholder_ids})
    return f"case when not ({is_in('lower(order_id)', placeholders)}) then order_id end"


def order_key(settings: Settings) -> str:
    """Tells one user's orders apart: by order_id unless that is a placeholder, else by the event_id of the lines."""
    return f"coalesce({_order_id(settings)}, event_id, cast(event_key as string))"


def with_revenue(search_daily: str) -> str:
    """Add the revenue metrics as they are before any refund."""
    total = "coalesce(total_revenue, revenue)"
    return f"""
        select days.*, null as refunds, revenue as net_revenue, {total} as total_revenue,
            {divide("revenue", total)} as revenue_share
        from ({search_daily}) as days
        left join (
            select metric_date, sum(revenue) as total_revenue from fct_conversion group by metric_date
        ) as totals on totals.metric_date = days.metric_date"""


def restate_refunds(table: Table, context: SpanContext) -> Restated | None:
    """Work out afresh the refunds of every day that the changed days can reach. The others keep theirs."""
    engine, published = context.engine, context.published
    published.attach("state_refund_day")
    published.attach(table.name, name="stored_days")
    if engine.frame("select 1 from state_refund_day union all select 1 from stored_days where refunds >= 0").empty:
        return None
    definitions = context.settings.definitions
    # An order's lines can be filed under searches this many days apart.
    spread = timedelta(days=ceil(definitions.attribution_hours / 24) + 2)
    reach = timedelta(days=definitions.refund_days) + spread
    first, last = min(context.days) - reach, max(context.days) + reach
    published.attach("fct_conversion", first - reach, last + reach, "order_lines")
    published.attach("fct_refund", first - spread, last + reach, "refund_events")
    if published.first_day_with_facts:
        first = max(first, published.first_day_with_facts + spread)
    engine.cache("refunded_days", _refunded_days(first, last, context))
    kept = [f"days.{identifier(name)}" for name in table.column_names if name not in ("refunds", "net_revenue")]
    rows = f"""
        select {", ".join(kept)}, days.revenue - coalesce(refunded.amount, 0) as net_revenue,
            case when days.revenue is not null and days.metric_date >= ({_FIRST_DAY})
                then coalesce(refunded.amount, 0) end as refunds
        from stored_days as days
        join refunded_days as refunded on refunded.metric_date = days.metric_date and refunded.surface = days.surface"""
    return Restated(None, rows)


_FIRST_DAY = """
    select min(metric_date)
    from (
        select metric_date from state_refund_day union all select metric_date from refunded_days where amount > 0
    ) as refund_days"""


def _refunded_days(first: date, last: date, context: SpanContext) -> str:
    is_fresh = f"metric_date between {literal(first)} and {literal(last)} or {is_in('metric_date', context.days)}"
    return f"""
        select metric_date, surface, case when {is_fresh} then refunded.amount else stored_days.refunds end as amount
        from stored_days
        left join (
            select metric_date, surface, sum(amount) as amount
            from ({_refunded_lines(context.settings)}) as lines where is_counted group by metric_date, surface
        ) as refunded using (metric_date, surface)"""


def _refunded_lines(settings: Settings) -> str:
    """A refund is shared among the lines that it names by their revenue, and no line gives back more than it took."""
    keys = f"{order_key(settings)} as order_key"
    # Users can share an order_id, so a refund is of its own user's lines where there are any. Likewise its line_id.
    of_order = f"""
        select lines.*, refunds.event_key as refund_key, refunds.revenue as refund_amount,
            abs(refunds.quantity) as refund_quantity,
            coalesce(refunds.item_id = lines.item_id, true) as is_its_item,
            coalesce(refunds.line_id = lines.line_id, false) as is_its_line,
            coalesce(refunds.user_id <> lines.user_id, false) and coalesce(
                bool_or(refunds.user_id = lines.user_id) over (partition by refunds.event_key), false
            ) as is_of_another_user
        from (select *, {keys}, {_order_id(settings)} is not null as names_order from refund_events) as refunds
        join (select *, {keys} from order_lines) as lines on lines.order_key = refunds.order_key
        where (refunds.names_order or refunds.user_id = lines.user_id)
            and datediff(refunds.metric_date, lines.conversion_date) between 0 and {settings.definitions.refund_days}"""
    named = f"""
        select *, bool_or(is_its_line) over (partition by refund_key) as names_a_line
        from ({of_order}) as of_order where is_its_item and not is_of_another_user"""
    # Without an amount, a refund that could be of several users' orders can't be valued, and counts for none.
    matched = f"""
        select event_key, metric_date, surface, is_counted, revenue,
            case when refund_amount is not null then refund_amount / sum(revenue) over same_refund
                when min(user_id) over same_refund <> max(user_id) over same_refund then 0
                else coalesce({divide("refund_quantity", "sum(coalesce(quantity, 1)) over same_refund")}, 1)
            end as share
        from ({named}) as named
        where revenue > 0 and (is_its_line or not names_a_line)
        window same_refund as (partition by refund_key)"""
    return f"""
        select metric_date, surface, is_counted, revenue * least(sum(share), 1) as amount
        from ({matched}) as matched
        group by event_key, metric_date, surface, is_counted, revenue"""
