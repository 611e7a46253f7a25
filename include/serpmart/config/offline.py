"""The `offline` section of `serpmart.yml`."""

from typing import Literal

from pydantic import Field

from serpmart.config.base import Section


class Offline(Section):
    metrics: list[str] = Field(["ndcg@10", "map", "mrr", "precision@10", "recall@100"], min_length=1)
    """What mart_offline_daily holds, written as for `serpmart evaluate`."""
    min_grade: float | None = Field(None, ge=0)
    """The lowest grade that is relevant. By default 1, or any grade above 0 where a collection's have fractions."""
    unjudged: dict[str, Literal["unknown", "irrelevant"]] = {}
    """What a missing grade means for alerts, by collection, such as {default: unknown}. Otherwise it is inferred."""
    searches_per_query: int = Field(50, ge=1)
    """A live ranker is scored on a fixed sample of at most this many searches for each judged query and day."""
    relevance_sorts: list[str] = [
        *("relevance", "relevant", "default", "score", "_score", "best_match", "recommended"),
        *("おすすめ", "おすすめ順", "関連度順", "標準"),
    ]
    """Values of `sort`, in any letter case, that leave the order to the ranker, as having none does."""
    click_days: int = Field(28, ge=1, le=366)
    """Click judgments are fitted on this many of the latest published days."""
    click_queries: int = Field(1000, ge=0)
    """A day adds its commonest queries to the click judgments, this many for each surface. 0 turns them off."""
