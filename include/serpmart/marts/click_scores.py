"""The metrics that score each search's ranking by its clicks. Their queries are in `clicks/`."""

from dataclasses import dataclass
from typing import Any

from serpmart.base.tables import Better, Need, Unit
from serpmart.engines.sql import identifier
from serpmart.metrics.ranking.measures import MEASURES
from serpmart.metrics.ranking.scoring import Choice, score_query
from serpmart.metrics.search_metric import Ratio, SearchMetric, Total


@dataclass(frozen=True)
class ClickScore:
    name: str
    name_en: str
    name_ja: str
    per_search: str
    unit: Unit = "score"
    better: Better = "higher"
    # Whether its mean is over the searches with a click in the top k, rather than all of them.
    needs_click: bool = False


# fmt: off
CLICK_SCORES = (
    ClickScore("mean_clicks", "Mean clicks", "平均クリック数", "clicked items in the top k", "count"),
    ClickScore("precision", "Click precision", "クリック適合率", "clicked items in the top k ÷ k"),
    ClickScore("first_click_rank", "First click rank", "初回クリック順位",
               "the position of the earliest click in the top k", "position", "lower", needs_click=True),
    ClickScore("mrr", "Click MRR", "クリック平均逆順位", "1 ÷ the position of the earliest click in the top k"),
    ClickScore("ndcg", "Click nDCG", "クリックnDCG", "nDCG with gain 1 for a clicked item"),
    ClickScore("ndcg_jk", "Click nDCG, original discount", "クリックnDCG（原論文の減損）",
               "nDCG with position 1 undiscounted and later ones ÷ log2(position)"),
    ClickScore("ndcg_graded", "Graded click nDCG", "段階付きクリックnDCG",
               "nDCG with gain 1, 2 or 3 for an item's best of click, action and conversion"),
)
# fmt: on


def click_metrics(k: int | None = None) -> list[SearchMetric]:
    """The metrics at one cutoff, such as `ndcg_at_10`, with their sums, over a row of `scored_searches`.

    Without k the names have no suffix, for a table with a k column.
    """
    at, label = (f"_at_{k}", f"@{k}") if k else ("", "")
    common: dict[str, Any] = {"family": "ranking", "needs": Need.CLICK_POSITIONS}
    clicked = Total(
        f"top_clicked_searches{at}",
        "bigint",
        f"Searches with a click in the top {k or 'k'}.",
        name_en=f"Searches with a top click{label}",
        name_ja=f"上位がクリックされた検索数{label}",
        unit="count",
        better="higher",
        per_search=f"cast(mean_clicks{at} > 0 as int)",
        counts_searches=True,
        **common,
    )
    metrics: list[SearchMetric] = [clicked]
    for score in CLICK_SCORES:
        name, per_search = score.name + at, score.per_search + (f", where k is {k}" if k else "")
        among = "searches that have one" if score.needs_click else "all searches"
        metrics += [
            Total(
                f"{name}_sum",
                "double",
                f"The sum over searches of {per_search}.",
                name_en=f"{score.name_en}{label} (sum)",
                name_ja=f"{score.name_ja}{label}（合計）",
                unit=score.unit,
                per_search=identifier(name),
                **common,
            ),
            Ratio(
                name,
                "double",
                f"The mean over {among} of {per_search}.",
                name_en=score.name_en + label,
                name_ja=score.name_ja + label,
                unit=score.unit,
                better=score.better,
                numerator=f"{name}_sum",
                denominator=clicked.name if score.needs_click else "searches",
                **common,
            ),
        ]
    return metrics


def score_patterns(judged: str, *measures: str) -> str:
    """The query that gives these ranking measures for each pattern_id and k of a relation of judged items."""
    choices = {name: Choice(MEASURES[name], "k") for name in measures}
    return score_query(choices, f"select * from {judged}", ["pattern_id", "k"])
