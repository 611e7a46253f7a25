"""The metrics that several merchandising marts have."""

from functools import partial

from serpmart.base.tables import Metric, Need
from serpmart.metrics.search_metric import Ratio

count = partial(Metric, type="bigint", family="merchandising", unit="count", is_additive=True)
ratio = partial(Ratio, type="double", family="merchandising", unit="ratio")

# fmt: off
IMPRESSIONS = count("impressions", name_en="Impressions", name_ja="インプレッション数", needs=Need.LISTS,
                    description="Items shown.")
CLICKS = count("clicks", name_en="Clicks", name_ja="クリック数", needs=Need.CLICKS, better="higher",
               description="Clicks, repeats included.")
CONVERSIONS = count("conversions", name_en="Conversions", name_ja="コンバージョン数", needs=Need.CONVERSIONS,
                    better="higher", description="Conversions credited to searches, one a line.")
REVENUE = count("revenue", type="double", name_en="Revenue", name_ja="売上", unit="money", needs=Need.REVENUE,
                better="higher", description="Revenue credited to searches.")
LIVE_ITEMS = count("live_items", name_en="Live items", name_ja="掲載アイテム数", needs=Need.ITEMS, is_additive=False,
                   description="Items that were in the catalogue at any time that day.")
OUTCOMES = (
    IMPRESSIONS,
    count("viewed_impressions", name_en="Viewed impressions", name_ja="視認インプレッション数", needs=Need.VIEWS,
          description="Items logged as having come into view."),
    count("clicked_impressions", name_en="Clicked impressions", name_ja="クリックされたインプレッション数",
          needs=Need.CLICKS, better="higher", description="Shown items that were clicked, each once."),
    ratio("impression_ctr", name_en="Impression CTR", name_ja="インプレッションクリック率", needs=Need.CLICKS,
          numerator="clicked_impressions", denominator="impressions", better="higher",
          description="Clicked impressions ÷ impressions."),
    CLICKS,
    count("actions", name_en="Actions", name_ja="アクション数", needs=Need.ACTIONS, better="higher",
          description="Actions credited to searches."),
    CONVERSIONS,
    REVENUE,
)
# fmt: on
