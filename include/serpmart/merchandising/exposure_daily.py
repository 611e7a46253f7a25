"""The exposure marts: blocked items shown, and how evenly the catalogue was seen."""

from functools import partial

from serpmart.base.tables import METRIC_DATE, SURFACE, Column, Metric, Need, Table
from serpmart.config import Settings
from serpmart.marts.mart import Mart, sql_mart
from serpmart.merchandising.metrics import IMPRESSIONS, LIVE_ITEMS, count, ratio

score = partial(Metric, type="double", family="merchandising", unit="score")

# fmt: off
_NG_IMPRESSIONS = count("ng_impressions", name_en="Blocked impressions", name_ja="NGアイテム表示数",
                        needs=Need.BLOCKLIST, better="lower",
                        description="Impressions of items that were blocked when they were served.")
_NG_SEARCHES = partial(count, "ng_searches", name_en="Searches with a blocked item", needs=Need.BLOCKLIST,
                       name_ja="NGアイテムを表示した検索数", better="lower",
                       description="Searches that showed a blocked item on any page.")
_EXPOSURE_METRICS = (
    IMPRESSIONS,
    _NG_IMPRESSIONS,
    ratio("ng_rate", name_en="Blocked impression rate", name_ja="NGアイテム表示率", needs=Need.BLOCKLIST,
          better="lower", numerator="ng_impressions", denominator="impressions",
          description="Blocked impressions ÷ impressions."),
    _NG_SEARCHES(),
    score("view_gini", name_en="View Gini", name_ja="閲覧数のジニ係数", needs=Need.CLICKS, better="lower",
          description="The population Gini coefficient of clicks over the items live that day, unseen ones as 0. "
                      "Without a catalogue, over the items shown or clicked."),
    score("impression_gini", name_en="Impression Gini", name_ja="表示数のジニ係数", needs=Need.LISTS, better="lower",
          description="The population Gini coefficient of impressions over the items live that day, unseen ones as 0. "
                      "Without a catalogue, over the items shown."),
    count("shown_items", name_en="Items shown", name_ja="表示されたアイテム数", needs=Need.LISTS, is_additive=False,
          description="Distinct items shown, in the catalogue or not."),
    LIVE_ITEMS,
    count("shown_live_items", name_en="Live items shown", name_ja="表示された掲載アイテム数", needs=Need.ITEMS,
          is_additive=False, description="Live items that were shown."),
    ratio("catalog_coverage", name_en="Catalogue coverage", name_ja="カタログカバレッジ", needs=Need.ITEMS,
          better="higher", numerator="shown_live_items", denominator="live_items",
          description="Live items shown ÷ live items."),
    score("novelty_bits", name_en="Sum of novelty", name_ja="新規性の合計", needs=Need.CLICKS, is_additive=True,
          description="The sum over impressions of −log2 of the item's popularity: (its clicks that day on all "
                      "surfaces + 1) ÷ (all those clicks + the items that were live or seen that day)."),
    ratio("novelty", name_en="Novelty", name_ja="新規性", unit="score", needs=Need.CLICKS, better="higher",
          numerator="novelty_bits", denominator="impressions",
          description="Sum of novelty ÷ impressions, in bits. It falls as results favour popular items."),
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
        Column("top_position", "int", "Its highest position."),
        _NG_IMPRESSIONS,
        _NG_SEARCHES(is_additive=False),
        count("ng_clicks", name_en="Clicked blocked impressions", name_ja="NGアイテムのクリック数", better="lower",
              needs=Need.CLICKS, description="Blocked impressions that were clicked."),
        count("uncounted_ng_impressions", name_en="Uncounted blocked impressions", better="lower", needs=Need.BLOCKLIST,
              name_ja="集計対象外のNGアイテム表示数",
              description="Blocked items on pages that other metrics leave out: failed, a bot's, or superseded."),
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
              unit="ratio", needs=Need.LISTS, description="The share of impressions that the least shown items had."),
        score("cumulative_view_share", name_en="Cumulative share of views", name_ja="閲覧数の累積比率", unit="ratio",
              needs=Need.CLICKS, description="The share of clicks that the least clicked items had."),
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
    return [sql_mart(BLOCKED_ITEM_DAILY), sql_mart(LORENZ_DAILY), sql_mart(EXPOSURE_DAILY)]
