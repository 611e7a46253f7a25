"""The dashboard's tabs. Each has rows of charts."""

from serpmart.config import Settings
from serpmart.phrases import Phrases
from serpmart.superset.charts import Bars, Chart, Lines, Listing, Number, Totals

_SEARCH, _RANKING, _QUERY = "mart_search_daily", "mart_click_ranking_daily", "mart_query_daily"
_EXPOSURE, _SYSTEM, _OFFLINE = "mart_exposure_daily", "mart_system_daily", "mart_offline_daily"
_RATES = ("ctr", "zero_hit_rate", "abandon_rate", "cvr")
_OUTCOMES = ("impressions", "mean_position", "clicks", "conversions", "revenue")
_PERCENTS = dict.fromkeys(("lift", "preference", "ci_low", "ci_high", "relative_change"), "+.2%")


# fmt: off
def tabs(settings: Settings) -> dict[str, list[list[Chart]]]:
    say = Phrases(settings.report.language)
    own = [Lines(_SEARCH, (name,)) for name in settings.metrics]
    offline = settings.offline.metrics[0]
    k = min(settings.definitions.cutoffs, key=lambda cutoff: abs(cutoff - 10))
    systems = ("collection", "system", "source")
    return {
        say("dashboard.overview"): [
            [Number(_SEARCH, (name,)) for name in ("searches", "ctr", "zero_hit_rate")],
            [Number(_SEARCH, (name,)) for name in ("revenue", "cvr", "abandon_rate")],
            [Lines(_SEARCH, ("searches", "search_users")), Lines(_SEARCH, ("ctr", "abandon_rate")),
             Lines(_SEARCH, ("zero_hit_rate",))],
            [Lines(_SEARCH, ("cvr",)), Lines(_SEARCH, ("revenue",)),
             Lines("mart_retention_daily", ("retention_rate",), by=("n_days",),
                   title=say("dashboard.retention"))],
            *(list[Chart](own[start : start + 3]) for start in range(0, len(own), 3)),
            [Listing("mart_alert_daily", (), title=say("dashboard.alerts"), where={"is_alert": True},
                     is_for_all_surfaces=True,
                     by=("metric_date", "kind", "surface", "metric", "subject", "value", "expected", "relative_change"),
                     formats=_PERCENTS | dict.fromkeys(("value", "expected"), ",.4~f"))],
        ],
        say("dashboard.queries"): [
            [Totals(_QUERY, ("searches", "ctr", "cvr"), by=("query",), title=say("dashboard.commonest")),
             Totals(_QUERY, ("zero_hit_searches", "zero_hit_rate"), by=("query",),
                    title=say("dashboard.zero_hits"))],
            [Listing("mart_query_opportunity", (), title=say("dashboard.work_list"),
                     by=("priority", "query", "problem", "searches", "daily_click_gain", "daily_revenue_gain",
                         "rewrite", "item_to_promote"),
                     formats={"daily_click_gain": ",.1f", "daily_revenue_gain": ",.0f"})],
            [Totals("mart_segment_daily", ("searches", *_RATES, "revenue_per_search"),
                    by=("segment_name", "segment_value"), title=say("dashboard.segments"))],
        ],
        say("dashboard.items"): [
            [Totals("mart_item_titled", _OUTCOMES, by=("title", "item_id"), title=say("dashboard.most_shown"))],
            [Totals("mart_query_item_titled", _OUTCOMES, by=("query", "title", "item_id"),
                    title=say("dashboard.results"))],
        ],
        say("dashboard.pages"): [
            [Lines("mart_item_kind_daily", ("impression_ctr",), by=("item_kind",), title=say("dashboard.kind_ctr")),
             Totals("mart_item_kind_daily", ("impressions", "impression_ctr", "conversions", "revenue"),
                    by=("item_kind",), title=say("dashboard.kinds"))],
            [Lines(_SEARCH, ("journey_success_rate",)),
             Lines("mart_suggestion_daily", ("acceptance_rate", "started_ctr"), title=say("dashboard.suggestions"))],
            [Totals("mart_filter_daily", ("searches", "zero_hit_rate", "ctr"), by=("filter_name", "filter_value"),
                    title=say("dashboard.filters")),
             Totals("mart_seed_daily", ("searches", "ctr", "cvr"), by=("seed_item_id",), title=say("dashboard.seeds"))],
        ],
        say("dashboard.ranking"): [
            [Lines(_RANKING, ("ndcg", "mrr"), where={"k": k},
                   title=say("dashboard.click_scores", k=k)),
             Bars("mart_position_daily", ("impression_ctr",), by=("position",),
                  title=say("dashboard.positions"))],
            [Lines(_OFFLINE, ("value",), by=systems, where={"metric": offline},
                   title=say("dashboard.offline", metric=offline)),
             Lines(_OFFLINE, ("judged_share",), by=systems, where={"metric": offline})],
            [Lines("mart_prediction_daily", ("rmse",), by=("model",))],
        ],
        say("dashboard.experiments"): [
            [Listing("mart_experiment_decision_latest", (), title=say("dashboard.decisions"),
                     by=("experiment", "variant", "metric_date", "decision", f"line_{say.language}"))],
            [Listing("mart_experiment_latest", (), title=say("dashboard.ab_tests"),
                     by=("experiment", "role", "metric", "variant", "metric_date", "users", "value", "lift", "ci_low",
                         "ci_high", "verdict"),
                     formats=_PERCENTS | {"value": ",.4~f"})],
            [Listing("mart_experiment_segment_latest", (), title=say("dashboard.experiment_segments"),
                     by=("experiment", "variant", "segment_name", "segment_value", "metric_date", "users", "lift",
                         "ci_low", "ci_high", "verdict", "effect_differs"),
                     formats=_PERCENTS)],
            [Listing("mart_interleaving_latest", (), title=say("dashboard.interleaving"),
                     by=("experiment", "team", "control", "metric_date", "wins", "losses", "ties", "preference",
                         "ci_low", "ci_high", "verdict"),
                     formats=_PERCENTS)],
        ],
        say("dashboard.catalogue"): [
            [Lines(_EXPOSURE, ("ng_impressions",)), Lines(_EXPOSURE, ("view_gini", "impression_gini")),
             Lines(_EXPOSURE, ("catalog_coverage",))],
            [Lines(_SYSTEM, ("latency_p50_ms", "latency_p95_ms", "latency_p99_ms"),
                   title=say("dashboard.latency")),
             Lines(_SYSTEM, ("error_rate",)), Lines(_SYSTEM, ("index_lag_p95_seconds",))],
        ],
    }
# fmt: on
