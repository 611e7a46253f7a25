"""Each search's ranking, scored by its clicks.

A million searches show only a few thousand patterns of clicks, so each pattern is scored once.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from serpmart.base.tables import Better, Need, Unit
from serpmart.engines.sql import divide, identifier
from serpmart.marts.mart import DayContext, once
from serpmart.marts.outcomes import name_known
from serpmart.metrics.ranking.measures import MEASURES
from serpmart.metrics.ranking.scoring import Choice, score_query
from serpmart.metrics.search_metric import Ratio, SearchMetric, Total

# `fct_search` with `pattern_id`, NULL for a search with no event, and `is_rankable`.
SEARCH_PATTERNS = "search_click_pattern"
# A row for each pattern_id and k, with a column for each score.
PATTERN_SCORES = "click_pattern_score"
_SCORED_SEARCHES = "search_click_score"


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
    """The metrics at one cutoff, such as `ndcg_at_10`, with their sums. Each mean's denominator is `searches`,
    except that of the first click's rank.

    Their expressions are over a row of `scored_searches`. Without k they have bare names, for a table with a k column.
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


def scored_searches(context: DayContext) -> str:
    """Name `fct_search` with a column for each score at each of the workspace's cutoffs, such as `ndcg_at_10`."""
    score_patterns(context)
    columns = {f"{s.name}_at_{k}": (s.name, k) for k in context.settings.definitions.cutoffs for s in CLICK_SCORES}
    pivoted = [f"max(case when k = {k} then {identifier(name)} end) as {wide}" for wide, (name, k) in columns.items()]
    context.engine.view(
        _SCORED_SEARCHES,
        f"""
        select searches.*, {", ".join(f"{search_score(wide)} as {wide}" for wide in columns)}
        from {SEARCH_PATTERNS} as searches
        left join (select pattern_id, {", ".join(pivoted)} from {PATTERN_SCORES} group by pattern_id) as scores
            on scores.pattern_id = searches.pattern_id""",
    )
    return _SCORED_SEARCHES


def search_score(column: str) -> str:
    """A column of the `scores` that searches were joined to: 0 without a click, NULL where clicks are unknown."""
    return f"case when is_rankable then coalesce(scores.{identifier(column)}, 0) end"


@once
def score_patterns(context: DayContext) -> None:
    """Give the engine SEARCH_PATTERNS and PATTERN_SCORES."""
    engine, cutoffs = context.engine, context.settings.definitions.cutoffs
    name_known(context)
    engine.cache("click_touch", _touches(max(cutoffs)))
    engine.cache("click_pattern", _patterns(max(cutoffs)))
    engine.cache("click_pattern_touch", _PATTERN_TOUCHES)
    engine.cache(PATTERN_SCORES, _pattern_scores(cutoffs))
    engine.cache("click_unplaced_day", _UNPLACED_DAYS)
    engine.view(SEARCH_PATTERNS, _SEARCH_PATTERNS)
    engine.drop("click_touch")


def cutoff_rows(cutoffs: Sequence[int]) -> str:
    return " union all ".join(f"select {k} as k" for k in cutoffs)


def _touches(deepest: int) -> str:
    """Each search's events, numbered in time as `step`."""
    return f"""
        with events as (
            select *, case kind when 'click' then 1 when 'action' then 2 else 3 end as grade from counted_events
        )
        select first_serp_id, grade,
            xxhash64(coalesce(item_id, concat(chr(31), cast("position" as string)))) as item,
            case when "position" between 1 and {deepest} then "position" end as place,
            row_number() over (
                partition by first_serp_id order by occurred_at, grade, event_id nulls last, event_key
            ) as step
        from events
        where item_id is not null or "position" is not null"""


def _patterns(deepest: int) -> str:
    """A digest of which steps touched one item, how and where. It leaves out which item that was."""
    touch = f"(cast(step as bigint) * 4 + grade) * {deepest + 1} + coalesce(place, 0)"
    return f"""
        select first_serp_id, bit_xor(xxhash64(touches)) as pattern_id
        from (
            select first_serp_id, bit_xor(xxhash64({touch})) as touches from click_touch group by first_serp_id, item
        ) as items
        group by first_serp_id"""


_PATTERN_TOUCHES = """
    select pattern_id, step, item, place, grade
    from click_touch
    join (select pattern_id, min(first_serp_id) as first_serp_id from click_pattern group by pattern_id) as examples
        using (first_serp_id)"""

# Nothing is known about the ranking where no click can be found in a list, and none logged a position.
_UNPLACED_DAYS = """
    select metric_date as search_date, surface
    from known_by_position as places
    join known_by_item_id as items using (metric_date, surface)
    where not items.has_keys
        or (places.item_views is null and (items.impressions is null or items.item_views is null))"""

_SEARCH_PATTERNS = """
    select searches.*, patterns.pattern_id, searches.clicks is not null and unplaced.surface is null as is_rankable
    from fct_search as searches
    left join click_pattern as patterns on patterns.first_serp_id = searches.first_serp_id
    left join click_unplaced_day as unplaced
        on unplaced.search_date = searches.search_date and unplaced.surface = searches.surface"""


def _judged_items(condition: str) -> str:
    """The touched items as judgments. Where logged positions put two items in one place, the better one has it."""
    return f"""
        select pattern_id, k, grade, case when claim = 1 then place end as place
        from (
            select *, row_number() over (partition by pattern_id, place order by grade desc) as claim
            from (
                select pattern_id, cast(max(grade) as double) as grade, min(place) as place
                from click_pattern_touch where {condition} group by pattern_id, item
            ) as items
        ) as claims
        cross join cutoffs"""


def _pattern_scores(cutoffs: Sequence[int]) -> str:
    keys = ["pattern_id", "k"]
    binary = {name: Choice(MEASURES[name], "k") for name in ("precision", "ndcg", "ndcg_jk")}
    return f"""
        with cutoffs as ({cutoff_rows(cutoffs)}),
        clicked as ({score_query(binary, _judged_items("grade = 1"), keys)}),
        graded as ({score_query({"ndcg_graded": binary["ndcg"]}, _judged_items("true"), keys)}),
        earliest as (
            select pattern_id, k, min_by(place, step) as first_click_rank
            from click_pattern_touch cross join cutoffs
            where grade = 1 and place <= k
            group by pattern_id, k
        )
        select pattern_id, k, round("precision" * k) as mean_clicks, "precision", first_click_rank,
            {divide("1", "first_click_rank")} as mrr, ndcg, ndcg_jk, ndcg_graded
        from graded
        left join clicked using (pattern_id, k)
        left join earliest using (pattern_id, k)"""
