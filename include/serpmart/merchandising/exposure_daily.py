"""`mart_exposure_daily` and the tables behind it: blocked items shown, and how evenly the catalogue was seen."""

from functools import partial

from serpmart.base.tables import METRIC_DATE, SURFACE, Column, Metric, Table
from serpmart.config import Settings
from serpmart.engines.sql import divide
from serpmart.marts.as_of import SERVED, day_bounds, has_rows, holds, name_day_catalogue
from serpmart.marts.mart import DailyMart, DayContext, Mart
from serpmart.marts.outcomes import IMPRESSIONS, LISTS, count, ratio
from serpmart.marts.shown import name_shown
from serpmart.metrics.search_metric import with_ratios

score = partial(Metric, type="double", family="merchandising", unit="score")

# fmt: off
_NG_IMPRESSIONS = count("ng_impressions", name_en="Blocked impressions", name_ja="NGアイテム表示数", needs="blocklist",
                        better="lower", description="Impressions of items that were blocked when they were served.")
_NG_SEARCHES = partial(count, "ng_searches", name_en="Searches with a blocked item", needs="blocklist",
                       name_ja="NGアイテムを表示した検索数", better="lower",
                       description="Searches that showed a blocked item on any page.")
_EXPOSURE_METRICS = (
    IMPRESSIONS,
    _NG_IMPRESSIONS,
    ratio("ng_rate", name_en="Blocked impression rate", name_ja="NGアイテム表示率", needs="blocklist", better="lower",
          numerator="ng_impressions", denominator="impressions", description="Blocked impressions ÷ impressions."),
    _NG_SEARCHES(),
    score("view_gini", name_en="View Gini", name_ja="閲覧数のジニ係数", needs="click events", better="lower",
          description="The population Gini coefficient of clicks over the items live that day, unseen ones as 0. "
                      "Without a catalogue, over the items shown or clicked."),
    score("impression_gini", name_en="Impression Gini", name_ja="表示数のジニ係数", needs=LISTS, better="lower",
          description="The population Gini coefficient of impressions over the items live that day, unseen ones as 0. "
                      "Without a catalogue, over the items shown."),
    count("shown_items", name_en="Items shown", name_ja="表示されたアイテム数", needs=LISTS, is_additive=False,
          description="Distinct items shown, in the catalogue or not."),
    count("live_items", name_en="Live items", name_ja="掲載アイテム数", needs="items", is_additive=False,
          description="Items that were in the catalogue at any time that day."),
    count("shown_live_items", name_en="Live items shown", name_ja="表示された掲載アイテム数", needs="items",
          is_additive=False, description="Live items that were shown."),
    ratio("catalog_coverage", name_en="Catalogue coverage", name_ja="カタログカバレッジ", needs="items",
          better="higher", numerator="shown_live_items", denominator="live_items",
          description="Live items shown ÷ live items."),
    score("novelty_bits", name_en="Sum of novelty", name_ja="新規性の合計", needs="click events", is_additive=True,
          description="The sum over impressions of −log2 of the item's popularity: (its clicks that day on all "
                      "surfaces + 1) ÷ (all those clicks + the items that were live or met that day)."),
    ratio("novelty", name_en="Novelty", name_ja="新規性", unit="score", needs="click events", better="higher",
          numerator="novelty_bits", denominator="impressions",
          description="Sum of novelty ÷ impressions, in bits. It falls as results lean toward popular items."),
)

BLOCKED_ITEM_DAILY = Table(
    "mart_blocked_item_daily",
    "Each item that was shown while it was blocked, by day and surface.",
    (
        METRIC_DATE,
        SURFACE,
        Column("item_id", "string", "The item."),
        Column("reason", "string", "The blocklist's reason; of several, the first by name."),
        Column("first_shown_at", "timestamp", "When it was first served while blocked."),
        Column("last_shown_at", "timestamp", "When it was last served while blocked."),
        Column("first_query", "string", "The query of the first such page, to reproduce it with."),
        Column("top_position", "int", "The highest place that it had."),
        _NG_IMPRESSIONS,
        _NG_SEARCHES(is_additive=False),
        count("ng_clicks", name_en="Clicked blocked impressions", name_ja="NGアイテムのクリック数", better="lower",
              needs="click events", description="Blocked impressions that were clicked."),
        count("uncounted_ng_impressions", name_en="Uncounted blocked impressions", better="lower", needs="blocklist",
              name_ja="集計対象外のNGアイテム表示数",
              description="Blocked items on pages that other metrics leave out: failed, a bot's, or mid-typing."),
    ),
    key=("metric_date", "surface", "item_id"),
    is_partitioned=True,
)

LORENZ_DAILY = Table(
    "mart_lorenz_daily",
    "The Lorenz curves behind the two Gini coefficients, by day and surface, at each percent of the items.",
    (
        METRIC_DATE,
        SURFACE,
        Column("item_percent", "int", "From 0 to 100: this much of the items, taking the least seen first."),
        score("cumulative_impression_share", name_en="Cumulative share of impressions", name_ja="表示数の累積比率",
              unit="ratio", needs=LISTS, description="The share of impressions that the least shown items had."),
        score("cumulative_view_share", name_en="Cumulative share of views", name_ja="閲覧数の累積比率", unit="ratio",
              needs="click events", description="The share of clicks that the least clicked items had."),
    ),
    key=("metric_date", "surface", "item_percent"),
    is_partitioned=True,
)
# fmt: on

EXPOSURE_DAILY = Table(
    "mart_exposure_daily",
    "Blocked items shown, and how evenly the catalogue was seen, by day and surface.",
    (METRIC_DATE, SURFACE, *_EXPOSURE_METRICS),
    key=("metric_date", "surface"),
)


def marts(settings: Settings) -> list[Mart]:
    # The last reads what the first two leave in the engine: the blocked impressions and the levels of exposure.
    return [
        DailyMart(BLOCKED_ITEM_DAILY, _blocked_item_daily),
        DailyMart(LORENZ_DAILY, _lorenz_daily),
        DailyMart(EXPOSURE_DAILY, _exposure_daily),
    ]


def _blocked_item_daily(context: DayContext) -> str:
    # Most days show no listed item, and the impressions are then not read again.
    name_shown(context)
    is_listed = "item_id in (select item_id from ref_blocked_items)"
    if not has_rows(context, f"select * from shown_items where {is_listed}"):
        is_listed = "false"
    shown = "search_date, surface, shown.item_id, shown.serp_id, position, is_clicked, is_counted"
    lists = "fct_impression as shown anti join unknown_items using (search_date, surface)"
    context.engine.cache("listed_impressions", f"select {shown} from {lists} where {is_listed}")
    context.engine.cache(
        "blocked_impressions",
        f"""select {shown}, first_serp_id, query, served_us, min(reason) as reason
        from listed_impressions as shown
        join ({SERVED}) as serps on serps.serp_id = shown.serp_id
        join ref_blocked_items as blocked on blocked.item_id = shown.item_id and {holds("blocked", "served_us")}
        group by {shown}, first_serp_id, query, served_us""",
    )
    context.engine.drop("listed_impressions")
    return """
        select search_date as metric_date, shown.surface, item_id, min(reason) as reason,
            timestamp_micros(min(served_us)) as first_shown_at, timestamp_micros(max(served_us)) as last_shown_at,
            min(case when served_us = first_us then query end) as first_query, min(position) as top_position,
            count(*) filter (where is_counted) as ng_impressions,
            count(distinct first_serp_id) filter (where is_counted) as ng_searches,
            case when count(known.item_views) > 0 then count(*) filter (where is_counted and is_clicked) end
                as ng_clicks,
            count(*) filter (where not is_counted) as uncounted_ng_impressions
        from (
            select *, min(served_us) over (partition by search_date, surface, item_id) as first_us
            from blocked_impressions
        ) as shown
        left join known_by_item_id as known on known.metric_date = search_date and known.surface = shown.surface
        group by search_date, shown.surface, item_id"""


def _cache_seen_levels(context: DayContext) -> None:
    """How many items were seen how often: all that a Lorenz curve needs, in a few thousand rows."""
    engine = context.engine
    name_day_catalogue(context)
    engine.cache(
        "day_items",
        f"""select seen.metric_date, seen.item_id, clicks, count(items.item_id) > 0 as is_live
        from (
            select metric_date, item_id, coalesce(sum(clicks), 0) as clicks
            from mart_item_daily group by metric_date, item_id
        ) as seen
        join ({day_bounds(context)}) as days using (metric_date)
        left join ref_items as items
            on items.item_id = seen.item_id and valid_from_us < end_us and valid_to_us > start_us
        group by seen.metric_date, seen.item_id, clicks""",
    )
    engine.cache(
        "day_totals",
        """select metric_date, live_items, coalesce(live_items, 0) + other_items as known_items, clicks
        from (select metric_date, count(*) as live_items from day_catalogue group by metric_date) as live
        full join (
            select metric_date, count(*) filter (where not is_live) as other_items, sum(clicks) as clicks
            from day_items group by metric_date
        ) as seen using (metric_date)""",
    )
    engine.cache(
        "seen_items",
        """select seen.metric_date, surface, is_live, impressions, seen.clicks, count(*) as items,
            sum(log2(day_items.clicks + 1)) as log_clicks
        from mart_item_daily as seen
        join day_items on day_items.metric_date = seen.metric_date and day_items.item_id = seen.item_id
        group by seen.metric_date, surface, is_live, impressions, seen.clicks""",
    )
    engine.drop("day_items")
    engine.cache(
        "seen_levels",
        """select *,
            coalesce(live_items, sum(items) over curve) as population,
            sum(items * level) over curve as total,
            -- Items that rank above this level. Those never seen are the rest, and add nothing to any sum.
            sum(items) over (partition by metric_date, surface, measure order by level desc) - items as above
        from (
            select seen.metric_date, surface, live_items, measure, sum(items) as items,
                case measure when 'views' then seen.clicks else impressions end as level
            from seen_items as seen
            join day_totals on day_totals.metric_date = seen.metric_date
            cross join (values ('impressions'), ('views')) as measures (measure)
            where is_live or (live_items is null and (impressions > 0 or (measure = 'views' and seen.clicks > 0)))
            group by seen.metric_date, surface, live_items, measure,
                case measure when 'views' then seen.clicks else impressions end
        ) as levels
        window curve as (partition by metric_date, surface, measure)""",
    )


def _lorenz_daily(context: DayContext) -> str:
    _cache_seen_levels(context)
    taken = "greatest(0, least(items, population * item_percent / 100e0 - (population - above - items)))"
    shares = {
        name: divide(*(f"{part} filter (where measure = '{name}')" for part in (f"sum(level * {taken})", "max(total)")))
        for name in ("impressions", "views")
    }
    return f"""
        select metric_date, surface, item_percent,
            {shares["impressions"]} as cumulative_impression_share, {shares["views"]} as cumulative_view_share
        from seen_levels cross join range(0, 101) as percents (item_percent)
        where total > 0
        group by metric_date, surface, item_percent"""


def _exposure_daily(context: DayContext) -> str:
    # Each item is weighed by how many items lie below it, less how many lie above.
    gini = divide(
        "sum(cast(items * level as double) * (population - 2 * above - items))", "max(1e0 * population * total)"
    )
    has_blocklist = "known.impressions is not null and blocklist.known_us < days.end_us"
    totals = f"""
        select known.metric_date, known.surface, searched.impressions,
            case when {has_blocklist} then coalesce(ng_impressions, 0) end as ng_impressions,
            case when {has_blocklist} then coalesce(ng_searches, 0) end as ng_searches,
            view_gini, impression_gini, live_items,
            case when known.impressions is not null then coalesce(shown_items, 0) end as shown_items,
            case when known.impressions + live_items is not null then coalesce(shown_live_items, 0) end
                as shown_live_items,
            case when day_totals.clicks > 0
                then known.impressions * log2(day_totals.clicks + known_items) - coalesce(log_clicks, 0)
            end as novelty_bits
        from known_by_item_id as known
        join (select metric_date, surface, impressions from mart_search_daily) as searched using (metric_date, surface)
        left join (
            select search_date as metric_date, surface, count(*) as ng_impressions,
                count(distinct first_serp_id) as ng_searches
            from blocked_impressions where is_counted group by search_date, surface
        ) as blocked using (metric_date, surface)
        left join (
            select metric_date, surface, max(gini) filter (where measure = 'views') as view_gini,
                max(gini) filter (where measure = 'impressions') as impression_gini
            from (
                select metric_date, surface, measure, {gini} as gini
                from seen_levels group by metric_date, surface, measure
            ) as by_measure
            group by metric_date, surface
        ) as ginis using (metric_date, surface)
        left join (
            select metric_date, surface, sum(items) as shown_items,
                sum(items) filter (where is_live) as shown_live_items, sum(impressions * log_clicks) as log_clicks
            from seen_items where impressions > 0 group by metric_date, surface
        ) as shown using (metric_date, surface)
        left join day_totals using (metric_date)
        join ({day_bounds(context)}) as days using (metric_date)
        cross join (select min(valid_from_us) as known_us from ref_inputs where input = 'blocklist') as blocklist"""
    return with_ratios(_EXPOSURE_METRICS, totals)
