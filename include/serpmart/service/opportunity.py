"""`mart_query_opportunity`: the queries to fix first, and what each fix should win."""

from serpmart.config import Settings
from serpmart.engines.sql import divide, literal
from serpmart.marts.mart import Mart, Restated, SpanContext, SpanningMart
from serpmart.service.opportunity_items import name_unavailable_items
from serpmart.service.opportunity_table import QUERY_OPPORTUNITY

WINDOW_DAYS = 7
MOST_QUERIES = 200
_CANDIDATES = 5 * MOST_QUERIES
# A query's own clicks per search and revenue per click are believed as its searches and clicks pass these.
_PRIOR_SEARCHES, _PRIOR_CLICKS = 10, 100
# An item's appeal is drawn towards its query's mean with the weight of this many clicks.
_PRIOR_ITEM_CLICKS = 3
_STANDARD_ERRORS = 3
_SUMS = ("searches", "zero_hit_searches", "clicked_searches", "item_views", "revenue")


def marts(settings: Settings) -> list[Mart]:
    return [SpanningMart(QUERY_OPPORTUNITY, _query_opportunity)]


def _query_opportunity(context: SpanContext) -> Restated | None:
    engine, published = context.engine, context.published
    if not published.days:
        return Restated(None, engine.no_rows(QUERY_OPPORTUNITY))
    days = published.days[-WINDOW_DAYS:]
    judged_days = published.days[-context.settings.offline.click_days :]
    if max(context.days) < min(days[0], judged_days[0]) and set(context.days) <= set(published.days):
        return None
    published.attach("mart_query_daily", days[0], days[-1], "work_query_days")
    published.attach("mart_reformulation_daily", days[0], days[-1], "work_reformulations")
    published.attach("mart_click_judgments", name="work_judgments")
    name_unavailable_items(context, days[0], days[-1])
    sums = ", ".join(f"cast(sum({name}) as double) as {name}" for name in _SUMS)
    engine.cache(
        "work_queries", f"select surface, query, {sums} from work_query_days where query <> '' group by surface, query"
    )
    engine.cache("work_surfaces", _SURFACES)
    engine.cache("work_problems", _PROBLEMS)
    engine.cache("work_rewrites", _REWRITES)
    rows = f"""
        select * from (
            select *, {literal(days[-1])} as metric_date, {literal(days[0])} as first_date,
                clicks / {len(days)} as daily_click_gain, clicks * click_value / {len(days)} as daily_revenue_gain,
                row_number() over (
                    partition by surface
                    order by round(clicks * click_value, 6) desc nulls last, round(clicks, 6) desc nulls last,
                        zero_hit_searches desc nulls last, query
                ) as priority
            from (
                select *, row_number() over (
                    partition by surface, query order by round(clicks, 6) desc nulls last, problem
                ) as place
                from ({_GAINS}) as gains where coalesce(clicks > 0, true)
            ) as problems
            where place = 1
        ) as ranked
        where priority <= {MOST_QUERIES}"""
    return Restated(None, rows)


_FOUND = "(searches - coalesce(zero_hit_searches, 0))"

# How searches that found something fare.
_SURFACES = f"""
    select surface, {divide("sum(clicked_searches)", f"sum({_FOUND})")} as usual_ctr,
        {divide("sum(item_views)", f"sum({_FOUND})")} as usual_clicks,
        {divide("sum(revenue)", "sum(item_views)")} as usual_click_value
    from work_queries group by surface"""

# The most appealing item is given the exposure of the most exposed, and so on down.
_BAD_ORDER = f"""
    with pairs as (
        select surface, query, item_id, clicks, expected_clicks,
            expected_clicks * sum(clicks) over same_query / sum(expected_clicks) over same_query as fair_clicks
        from work_judgments where expected_clicks >= 1 and item_id not in (select item_id from work_unavailable)
        window same_query as (partition by surface, query)
    ),
    appeals as (
        select *, (clicks + {_PRIOR_ITEM_CLICKS}) / (fair_clicks + {_PRIOR_ITEM_CLICKS}) as appeal from pairs
    ),
    places as (
        select *, row_number() over (partition by surface, query order by round(appeal, 9) desc, item_id) as deserved,
            row_number() over (partition by surface, query order by expected_clicks desc, item_id) as place
        from appeals
    ),
    moves as (
        select items.*, slots.fair_clicks - items.fair_clicks as more_exposure
        from places as items
        join places as slots
            on slots.surface = items.surface and slots.query = items.query and slots.place = items.deserved
    ),
    promotions as (
        select surface, query, item_id,
            row_number() over (partition by surface, query order by round(appeal * more_exposure, 6) desc, item_id)
                as place
        from moves
        where more_exposure > 0 and 2 * (sqrt(clicks) - sqrt(fair_clicks)) >= {_STANDARD_ERRORS}
    )
    select surface, query, lift, item_id
    from (
        select surface, query, {divide("sum(appeal * more_exposure)", "sum(appeal * fair_clicks)")} as lift
        from moves group by surface, query
    ) as lifts
    join promotions using (surface, query)
    where place = 1 and lift >= 0.1"""

# `size` is in searches, which is enough to choose the candidates.
_PROBLEMS = f"""
    select * from (
        select *, row_number() over (partition by surface, problem order by round(size, 6) desc, query) as size_place
        from (
            select *, 'zero_hit' as problem, zero_hit_searches as size, cast(null as string) as item_to_promote
            from work_queries join work_surfaces using (surface) where zero_hit_searches > 0
            union all
            select *, 'no_click', {_FOUND} - clicked_searches / usual_ctr, null
            from work_queries join work_surfaces using (surface)
            where clicked_searches < {_FOUND} * usual_ctr / 2
                and 2 * (sqrt({_FOUND} * usual_ctr) - sqrt(clicked_searches + 1)) >= {_STANDARD_ERRORS}
            union all
            select queries.*, 'bad_order', lift * item_views / usual_clicks, item_id
            from (select * from work_queries join work_surfaces using (surface) where item_views > 0) as queries
            join ({_BAD_ORDER}) as orders on orders.surface = queries.surface and orders.query = queries.query
        ) as problems
    ) as sized
    where size_place <= {_CANDIDATES}"""

# What users type next is often just the next thing on their list. A rewrite is what several of them agree on.
_REWRITES = """
    select surface, query, next_query as rewrite, tries as rewrite_searches, successes as rewrite_clicked_searches
    from (
        select *, sum(tries) over (partition by surface, query) as all_tries,
            row_number() over (partition by surface, query order by successes desc, tries desc, next_query) as place
        from (
            select surface, query, next_query, sum(reformulations) as tries,
                sum(successful_reformulations) as successes
            from work_reformulations
            where query in (select query from work_problems) and next_query <> ''
            group by surface, query, next_query
        ) as pairs
    ) as ranked
    where place = 1 and coalesce(successes > 0, true) and tries >= least(all_tries, 2)
        and tries * 5 >= all_tries"""

# A fixed zero-hit query should do as its rewrite does, less what users win today by rewriting it themselves.
_GAINS = f"""
    select *,
        case problem
            when 'zero_hit' then
                greatest(zero_hit_searches - coalesce(rewrite_clicked_searches, 0) / model_ctr, 0) * model_clicks
            else size * usual_clicks
        end as clicks
    from (
        select *,
            (model_views + {_PRIOR_SEARCHES} * usual_clicks) / (model_found + {_PRIOR_SEARCHES}) as model_clicks,
            nullif((model_clicked + {_PRIOR_SEARCHES} * usual_ctr) / (model_found + {_PRIOR_SEARCHES}), 0) as model_ctr,
            (model_revenue + {_PRIOR_CLICKS} * usual_click_value) / (model_views + {_PRIOR_CLICKS}) as click_value
        from (
            select problems.*, coalesce(model.searches - coalesce(model.zero_hit_searches, 0), 0) as model_found,
                coalesce(model.clicked_searches, 0) as model_clicked, coalesce(model.item_views, 0) as model_views,
                coalesce(model.revenue, 0) as model_revenue
            from (
                select *, coalesce(case when problem = 'zero_hit' then rewrite end, query) as model_query
                from work_problems left join work_rewrites using (surface, query)
            ) as problems
            left join work_queries as model on model.surface = problems.surface and model.query = problems.model_query
        ) as modelled
    ) as rates"""
