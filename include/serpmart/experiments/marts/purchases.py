"""All that an experiment's users bought, whichever search or surface it is credited to, or none.

Credit alone would mislead: a variant can win credit from another surface without selling more.
"""

from dataclasses import replace
from datetime import date, timedelta
from math import ceil

from serpmart.config import Settings
from serpmart.engines.sql import literal
from serpmart.experiments.marts.sums import LONE_SERP_ID
from serpmart.marts.mart import SpanContext
from serpmart.metrics.search_metric import SearchMetric
from serpmart.service.revenue import order_key

# Each total of the registry, and the column that holds all of a user's.
PURCHASE_TOTALS = {name: f"all_{name}" for name in ("conversions", "orders", "revenue")}


def as_credited(total: SearchMetric) -> SearchMetric:
    """The metric for the part of a total that is credited to the experiment's own searches."""
    return replace(
        total,
        name=f"credited_{total.name}",
        family="experiment",
        name_en=f"{total.name_en} from tagged searches",
        name_ja=f"実験対象の検索経由の{total.name_ja}",
        description=f"{total.name_en} credited to the searches that carry the experiment.",
    )


def credit_reach(settings: Settings) -> timedelta:
    """How long before its own day a purchase can be stored, as it is stored under the day of its search."""
    return timedelta(days=ceil(settings.definitions.attribution_hours / 24) + 2)


def since_exposure(context: SpanContext, experiment: str, first: date, last: date) -> str:
    """Totals by day and unit, from the instant of the unit's first request in the experiment.

    A purchase is its buyer's. If the buyer isn't in the experiment, it goes to the unit whose search it is credited to.
    """
    context.published.attach("fct_serp", first, last, name="experiment_pages")
    pages = f"""
        select serp_id, user_id, {LONE_SERP_ID} as lone_serp_id,
            case when not is_bot and experiments[{literal(experiment)}] is not null then searched_at end as exposed_at
        from experiment_pages"""
    context.engine.cache(
        "first_exposures",
        f"""select user_id, min(exposed_at) as exposed_at from ({pages}) as pages
        where user_id is not null and exposed_at is not null group by user_id""",
    )
    is_buyers = "buyer.exposed_at <= occurred_at"
    return _totals(f"""
        select metric_date, order_key, revenue,
            case when {is_buyers} then buyer.user_id else pages.user_id end as user_id,
            case when {is_buyers} then null else pages.lone_serp_id end as lone_serp_id
        from ({_order_lines(context, first, last, "later_lines")}) as order_lines
        left join first_exposures as buyer on buyer.user_id = order_lines.user_id
        left join ({pages}) as pages on pages.serp_id = order_lines.serp_id
        left join first_exposures as searcher on searcher.user_id = pages.user_id
        where {is_buyers} or coalesce(searcher.exposed_at, pages.exposed_at) <= occurred_at""")


def between(context: SpanContext, first: date, last: date) -> str:
    """Totals by day and user, of everyone."""
    lines = _order_lines(context, first, last, "earlier_lines")
    return _totals(f"select *, cast(null as bigint) as lone_serp_id from ({lines}) as order_lines")


def _order_lines(context: SpanContext, first: date, last: date, name: str) -> str:
    context.published.attach("fct_conversion", first - credit_reach(context.settings), last, name=name)
    # A slow clock can put a purchase on the day before its search. No day may depend on a later one.
    day = "greatest(metric_date, conversion_date)"
    return f"""
        select {day} as metric_date, occurred_at, user_id, serp_id, revenue,
            {order_key(context.settings)} as order_key
        from {name} where {day} between {literal(first)} and {literal(last)}"""


def _totals(lines: str) -> str:
    """An order counts on the day of its first line."""
    return f"""
        select metric_date, user_id, lone_serp_id, sum(conversions) as all_conversions,
            sum(cast(order_day = 1 as int)) as all_orders, sum(revenue) as all_revenue
        from (
            select metric_date, user_id, lone_serp_id, count(*) as conversions, sum(revenue) as revenue,
                row_number() over (partition by user_id, lone_serp_id, order_key order by metric_date) as order_day
            from ({lines}) as owned_lines group by metric_date, user_id, lone_serp_id, order_key
        ) as order_days
        group by metric_date, user_id, lone_serp_id"""
