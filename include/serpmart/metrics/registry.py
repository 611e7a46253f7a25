"""The metrics of a search. A metric declared here appears in every mart, experiment and page of search metrics.

Expressions are over a row of `fct_search`.
"""

from functools import partial

from serpmart.base.tables import AlertFloor, Need
from serpmart.config import Settings
from serpmart.metrics.custom import as_number
from serpmart.metrics.search_metric import Distinct, Ratio, SearchMetric, Total, by_subject

count = partial(Total, type="bigint", family="service", unit="count")
cases = partial(count, counts_searches=True)
amount = partial(Total, type="double", family="service")
distinct = partial(Distinct, type="bigint", family="service", unit="count")
ratio = partial(Ratio, type="double", family="service", unit="ratio")

_IN_EXPERIMENTS = "In an experiment, all of the user's from first exposure on."

# fmt: off
BUILT_IN: tuple[SearchMetric, ...] = (
    cases("searches", name_en="Searches", name_ja="検索数", per_search="1", is_traffic=True,
          description="Counted first pages, each with its later pages."),
    distinct("search_users", name_en="Search users", name_ja="検索ユーザー数", of="user_id",
             description="Distinct users who searched."),
    count("sessions", name_en="Sessions", name_ja="セッション数", is_additive=False,
          per_search="case when session_id is not null then cast(is_session_start as int) end",
          description="Sessions, each counted with its first search on the surface."),
    count("pagings", name_en="Pagings", name_ja="ページング数", per_search="pagings",
          description="Later pages served."),
    distinct("paging_users", name_en="Paging users", name_ja="ページングユーザー数", of="user_id", where="pagings > 0",
             description="Distinct users who were served a later page."),
    cases("abandoned_searches", name_en="Abandoned searches", name_ja="離脱検索数", needs=Need.CLICKS,
          per_search="cast(is_abandoned as int)", better="lower",
          description="Searches with no click, action, conversion, refinement or later page."),
    distinct("abandon_users", name_en="Abandoning users", name_ja="離脱ユーザー数", needs=Need.CLICKS,
             of="user_id", where="is_abandoned", better="lower", description="Distinct users who abandoned a search."),
    ratio("abandon_rate", name_en="Abandon rate", name_ja="離脱率", needs=Need.CLICKS, better="lower",
          numerator="abandoned_searches", denominator="searches", description="Abandoned searches ÷ searches."),
    distinct("unique_serps", name_en="Unique SERPs", name_ja="ユニーク検索結果数", of="coalesce(filters, '')",
             is_per_query=True, needs=Need.QUERY, description="Distinct query + filters."),
    distinct("unique_serp_users", name_en="Unique SERP users", name_ja="ユニーク検索結果ユーザー数",
             of="user_id || chr(31) || coalesce(filters, '')", is_per_query=True, needs=Need.QUERY,
             description="Distinct user + query + filters."),
    cases("zero_hit_searches", name_en="Zero-hit searches", name_ja="ゼロ件ヒット数", needs=Need.HITS_OR_LISTS,
          per_search="cast(is_zero_hit as int)", better="lower", description="Searches that found nothing."),
    cases("known_hit_searches", name_en="Searches with a known result", name_ja="ヒット有無が分かる検索数",
          per_search="cast(is_zero_hit is not null as int)",
          description="Searches with a hit count, a list or impressions."),
    ratio("zero_hit_rate", name_en="Zero-hit rate", name_ja="ゼロ件ヒット率", needs=Need.HITS_OR_LISTS,
          numerator="zero_hit_searches", denominator="known_hit_searches", better="lower", alert_floor=AlertFloor(0.05),
          description="Zero-hit searches ÷ searches with a known result."),
    amount("hits", name_en="Hits", name_ja="ヒット件数の合計", unit="count", per_search="total_hits",
           needs=Need.HITS, description="The sum of total_hits."),
    cases("hit_count_searches", name_en="Searches with a hit count", name_ja="ヒット件数がある検索数",
          per_search="cast(total_hits is not null as int)", description="Searches that logged total_hits."),
    ratio("mean_hits", name_en="Mean hits", name_ja="平均ヒット件数", unit="count", needs=Need.HITS,
          numerator="hits", denominator="hit_count_searches", description="The mean of total_hits."),
    count("impressions", name_en="Impressions", name_ja="インプレッション数", per_search="impressions",
          needs=Need.LISTS, description="Items shown."),
    count("viewed_impressions", name_en="Viewed impressions", name_ja="視認インプレッション数", needs=Need.VIEWS,
          per_search="viewed_impressions", description="Items logged as having come into view."),
    count("item_views", name_en="Item views", name_ja="アイテム閲覧数", per_search="clicks", needs=Need.CLICKS,
          better="higher", description="Clicks, repeats included."),
    distinct("item_view_users", name_en="Item view users", name_ja="アイテム閲覧ユーザー数", needs=Need.CLICKS,
             of="acting_user_id", where="clicks > 0", better="higher", description="Distinct users who clicked."),
    cases("clicked_searches", name_en="Clicked searches", name_ja="クリックされた検索数", needs=Need.CLICKS,
          per_search="cast(clicks > 0 as int)", better="higher", description="Searches with a click."),
    ratio("ctr", name_en="Click-through rate", name_ja="クリック率", needs=Need.CLICKS, better="higher",
          numerator="clicked_searches", denominator="searches", description="Searches with a click ÷ searches."),
    count("clicked_impressions", name_en="Clicked impressions", name_ja="クリックされたインプレッション数",
          per_search="clicked_impressions", needs=Need.CLICKS, better="higher",
          description="Shown items that were clicked, each once."),
    ratio("impression_ctr", name_en="Impression CTR", name_ja="インプレッションクリック率", needs=Need.CLICKS,
          numerator="clicked_impressions", denominator="impressions", better="higher",
          description="Clicked impressions ÷ impressions."),
    count("clicked_sessions", name_en="Clicked sessions", name_ja="クリックされたセッション数", needs=Need.CLICKS,
          per_search="case when session_id is not null then cast(is_session_clicked as int) end", is_additive=False,
          better="higher", description="Sessions with a click on the surface."),
    ratio("session_ctr", name_en="Session CTR", name_ja="セッションクリック率", needs=Need.CLICKS, better="higher",
          numerator="clicked_sessions", denominator="sessions", description="Sessions with a click ÷ sessions."),
    cases("journeys", name_en="Journeys", name_ja="ジャーニー数", per_search="cast(not is_refinement as int)",
          description="Searches, each with its refinements: those that only change its filters or sort."),
    cases("clicked_journeys", name_en="Clicked journeys", name_ja="クリックされたジャーニー数", needs=Need.CLICKS,
          per_search="cast(is_journey_clicked as int)", better="higher",
          description="Journeys with a click on any of their searches."),
    ratio("journey_success_rate", name_en="Journey success rate", name_ja="ジャーニー成功率", needs=Need.CLICKS,
          numerator="clicked_journeys", denominator="journeys", better="higher",
          description="Journeys with a click ÷ journeys."),
    count("sat_clicks", name_en="Satisfied clicks", name_ja="満足クリック数", per_search="sat_clicks", needs=Need.DWELL,
          better="higher", description="Clicks whose dwell reaches satisfied_seconds."),
    distinct("sat_users", name_en="Satisfied users", name_ja="満足クリックユーザー数", needs=Need.DWELL,
             of="acting_user_id", where="sat_clicks > 0", better="higher",
             description="Distinct users with a satisfied click."),
    count("dsat_clicks", name_en="Dissatisfied clicks", name_ja="不満足クリック数", per_search="dsat_clicks",
          needs=Need.DWELL, better="lower", description="Clicks whose dwell is under satisfied_seconds."),
    distinct("dsat_users", name_en="Dissatisfied users", name_ja="不満足クリックユーザー数", needs=Need.DWELL,
             of="acting_user_id", where="dsat_clicks > 0", better="lower",
             description="Distinct users with a dissatisfied click."),
    count("dwell_clicks", name_en="Clicks with a dwell", name_ja="滞在時間があるクリック数", needs=Need.DWELL,
          per_search="dwell_clicks", description="Clicks with a logged dwell or an exit event."),
    amount("dwell_seconds", name_en="Dwell", name_ja="滞在時間の合計", unit="seconds", per_search="dwell_seconds",
           needs=Need.DWELL, description="The sum of the clicks' dwells."),
    ratio("mean_dwell_seconds", name_en="Mean dwell", name_ja="平均滞在時間", unit="seconds", needs=Need.DWELL,
          numerator="dwell_seconds", denominator="dwell_clicks", better="higher",
          description="Dwell ÷ clicks with a dwell."),
    count("short_clicks", name_en="Short clicks", name_ja="ショートクリック数", per_search="short_clicks",
          needs=Need.CLICKS, better="lower",
          description="Clicks followed by the user's next SERP or click in under satisfied_seconds."),
    cases("reformulated_searches", name_en="Reformulated searches", name_ja="再検索された検索数", better="lower",
          per_search="case when session_id || query is not null then cast(next_query is not null as int) end",
          needs=Need.QUERY_AND_USER, description="Searches whose next search in the session has another query."),
    ratio("reformulation_rate", name_en="Reformulation rate", name_ja="再検索率", better="lower",
          needs=Need.QUERY_AND_USER, numerator="reformulated_searches", denominator="searches",
          description="Reformulated searches ÷ searches."),
    count("actions", name_en="Actions", name_ja="アクション数", per_search="actions", needs=Need.ACTIONS,
          better="higher", description="Actions credited to searches."),
    distinct("action_users", name_en="Action users", name_ja="アクションユーザー数", needs=Need.ACTIONS,
             of="acting_user_id", where="actions > 0", better="higher",
             description="Distinct users with a credited action."),
    count("conversions", name_en="Conversions", name_ja="コンバージョン数", per_search="conversions",
          needs=Need.CONVERSIONS, better="higher",
          description=f"Conversions credited to searches, one a line. {_IN_EXPERIMENTS}"),
    distinct("conversion_users", name_en="Conversion users", name_ja="コンバージョンユーザー数", better="higher",
             of="acting_user_id", where="conversions > 0", needs=Need.CONVERSIONS,
             description="Distinct users with a credited conversion."),
    cases("converted_searches", name_en="Converted searches", name_ja="コンバージョンした検索数", better="higher",
          per_search="cast(conversions > 0 as int)", needs=Need.CONVERSIONS,
          description="Searches with a conversion."),
    ratio("cvr", name_en="Conversion rate", name_ja="コンバージョン率", needs=Need.CONVERSIONS, better="higher",
          numerator="converted_searches", denominator="searches", description="Searches with a conversion ÷ searches."),
    count("orders", name_en="Orders", name_ja="注文数", per_search="orders", needs=Need.CONVERSIONS,
          is_additive=False, better="higher",
          description=f"Distinct orders with a line credited to the day and surface. {_IN_EXPERIMENTS}"),
    amount("revenue", name_en="Revenue", name_ja="売上", unit="money", per_search="revenue", needs=Need.REVENUE,
           better="higher", description=f"Revenue credited to searches. {_IN_EXPERIMENTS}"),
    ratio("revenue_per_search", name_en="Revenue per search", name_ja="検索あたり売上", unit="money", better="higher",
          numerator="revenue", denominator="searches", needs=Need.REVENUE, description="Revenue ÷ searches."),
    amount("search_latency_ms", name_en="Search latency", name_ja="応答時間の合計", unit="milliseconds",
           per_search="latency_ms", needs=Need.LATENCY, description="The sum of the first pages' latencies."),
    cases("timed_searches", name_en="Timed searches", name_ja="応答時間がある検索数",
          per_search="cast(latency_ms is not null as int)", description="Searches that logged a latency."),
    ratio("mean_latency_ms", name_en="Mean latency", name_ja="平均応答時間", unit="milliseconds", needs=Need.LATENCY,
          numerator="search_latency_ms", denominator="timed_searches", better="lower",
          description="The mean latency of the searches' first pages."),
)
# fmt: on
DISTINCTS = [metric for metric in BUILT_IN if isinstance(metric, Distinct)]
USER_METRICS = by_subject(DISTINCTS)["acting_user_id"]


def search_metrics(settings: Settings) -> list[SearchMetric]:
    """The built-in metrics, then the workspace's own."""
    metrics = list(BUILT_IN)
    for name, custom in settings.metrics.items():
        name_en, name_ja = custom.name_en or name, custom.name_ja or custom.name_en or name
        for part, part_ja in (("numerator", "分子"), ("denominator", "分母")):
            expression = getattr(custom, part)
            metrics.append(
                Total(
                    f"{name}_{part}",
                    "double",
                    f"The sum of {expression}.",
                    family="custom",
                    name_en=f"{name_en} ({part})",
                    name_ja=f"{name_ja}（{part_ja}）",
                    unit="count",
                    per_search=as_number(expression),
                )
            )
        metrics.append(
            Ratio(
                name,
                "double",
                f"The sum of {custom.numerator} ÷ the sum of {custom.denominator}.",
                family="custom",
                name_en=name_en,
                name_ja=name_ja,
                unit=custom.unit,
                better=custom.better,
                numerator=f"{name}_numerator",
                denominator=f"{name}_denominator",
            )
        )
    return metrics
