"""`mart_policy_daily`: what another policy's CTR would have been, from logged propensities."""

from datetime import timedelta

from serpmart.base.errors import UsageError
from serpmart.base.tables import Column, Table
from serpmart.engines.sql import literal
from serpmart.experiments.marts.days import Row
from serpmart.experiments.marts.sums import LONE_SERP_ID, Tally, days_relation, products_of, sum_of_products
from serpmart.experiments.marts.tables import POLICIES, POLICY_KEYS
from serpmart.marts.mart import DayContext, Restated, SpanContext

_REACH = timedelta(days=27)
_PER_UNIT = {
    "logged": "count(*)",
    "covered": "count(weight)",
    "clicked": "sum(case when weight is not null then click end)",
    "weights": "sum(weight)",
    "squared_weights": "sum(weight * weight)",
    "weighted_clicks": "sum(weight * click)",
}
_IPS, _SNIPS = ("weighted_clicks", "covered"), ("weighted_clicks", "weights")
_PRODUCTS = products_of([_IPS, _SNIPS, *((name,) for name in _PER_UNIT)])
_SUMS = [f"p{n}" for n in range(len(_PRODUCTS))]
_KEYS = "surface, logged_ranker, policy"
_SURFACES_WITH_RIVALS = """
    select surface from fct_serp where surface in (select surface from fct_impression where propensity > 0)
    group by surface having count(distinct coalesce(ranker, '(none)')) > 1
"""

WEIGHTS = Table(
    "state_policy_sums",
    "Sums over a day's users of their weighted impressions and clicks, and of the products of those.",
    (*POLICY_KEYS, *(Column(name, "double") for name in _SUMS)),
    key=POLICIES.key,
)


def weights(context: DayContext) -> str | None:
    engine = context.engine
    if engine.frame("select 1 from fct_impression where propensity > 0 limit 1").empty:
        return None
    if not context.settings.experiments.policies and engine.frame(_SURFACES_WITH_RIVALS).empty:
        return None
    engine.view(
        "policy_impressions",
        f"""
        select shown.search_date, shown.surface, position, item_id, propensity, cast(is_clicked as int) as click,
            user_id, {LONE_SERP_ID} as lone_serp_id, coalesce(query, '') as query, segments,
            coalesce(ranker, '(none)') as ranker
        from fct_impression as shown join fct_serp using (serp_id)
        where shown.is_counted and is_clicked is not null
            and shown.surface in (select surface from fct_impression where propensity > 0)
        """,
    )
    engine.view("policy_logged", "select * from policy_impressions where propensity > 0 and propensity <= 1")
    chances = " union all ".join([_OTHER_RANKERS, *_declared(context)])
    return f"""
        select search_date as metric_date, {_KEYS}, {sum_of_products(_PRODUCTS)}
        from (
            select search_date, {_KEYS}, {", ".join(f"{sql} as {name}" for name, sql in _PER_UNIT.items())}
            from (
                select *, ranker as logged_ranker,
                    case when chance between 0 and 1 then chance / propensity end as weight
                from ({chances}) as chances
            ) as weighted
            group by search_date, {_KEYS}, user_id, lone_serp_id
        ) as units
        group by search_date, {_KEYS}
    """


_CARRIED = "search_date, surface, ranker, user_id, lone_serp_id, click, propensity"
_SLOT = "search_date, surface, query, position"
# Another ranker's chance is how often it put the item in that position for that query, that day.
_OTHER_RANKERS = f"""
    select {_CARRIED}, concat('ranker:', other) as policy, coalesce(times, 0) / cast(slots as double) as chance
    from policy_logged
    join (select distinct search_date, surface, ranker as other from policy_impressions) as rankers
        using (search_date, surface)
    left join (
        select {_SLOT}, ranker as other, count(*) as slots from policy_impressions group by {_SLOT}, ranker
    ) as filled using ({_SLOT}, other)
    left join (
        select {_SLOT}, item_id, ranker as other, count(*) as times from policy_impressions
        group by {_SLOT}, item_id, ranker
    ) as placed using ({_SLOT}, item_id, other)
    where other <> ranker
"""


def _declared(context: DayContext) -> list[str]:
    queries = []
    for name, chance in context.settings.experiments.policies.items():
        query = f"select {_CARRIED}, {literal(name)} as policy, cast(({chance}) as double) as chance from policy_logged"
        try:
            context.engine.frame(f"select max(chance) from ({query}) as tried")  # a fault may show on one row only
        except Exception as error:  # Each engine has errors of its own.
            raise UsageError(f"experiments.policies.{name} can't be computed: {error}") from None
        queries.append(query)
    return queries


def build(context: SpanContext) -> Restated | None:
    import pandas as pd

    engine, first, last = context.engine, min(context.days), max(context.days) + _REACH
    context.published.attach(WEIGHTS.name, first - _REACH, last)
    context.published.attach(POLICIES.name, first, last, name="published_policies")
    found = engine.frame(f"""
        select metric_date from {WEIGHTS.name} where metric_date >= {literal(first)}
        union select metric_date from published_policies
    """)
    days = sorted(found["metric_date"])
    if not days:
        return None
    windows = engine.frame(f"""
        select metric_date, {_KEYS}, {", ".join(f"sum({name}) as {name}" for name in _SUMS)}
        from {days_relation(days)}
        join (select metric_date as logged_on, {_KEYS}, {", ".join(_SUMS)} from {WEIGHTS.name}) as sums
            on datediff(metric_date, logged_on) between 0 and {_REACH.days}
        group by metric_date, {_KEYS}
        having max(logged_on) = metric_date
    """)
    keys = windows[list(POLICIES.key)].to_dict("records")
    tallies = (Tally(_PRODUCTS, sums) for sums in windows[_SUMS].to_numpy(float).tolist())
    rows = [key | _estimates(tally) for key, tally in zip(keys, tallies, strict=True) if tally.total("covered")]
    return Restated(days, pd.DataFrame(rows, columns=POLICIES.column_names) if rows else engine.no_rows(POLICIES))


def _estimates(tally: Tally) -> Row:
    from serpmart.experiments.off_policy import estimate

    total = tally.total
    impressions, squares = total("covered"), total("squared_weights")
    row: Row = {
        "impressions": impressions,
        "coverage": impressions / total("logged"),
        "effective_sample_size": total("weights") ** 2 / squares if squares else 0.0,
        "mean_weight": total("weights") / impressions,
    }
    if tally.has("clicked"):
        row |= {"clicked_impressions": total("clicked"), "logged_ctr": total("clicked") / impressions}
    # Logs that hold nothing that the policy would show say nothing about it.
    if tally.has("clicked") and squares:
        row |= estimate("ips", tally.sums(_IPS)) | estimate("snips", tally.sums(_SNIPS))
    return row
