"""Position bias, and relevance judgments corrected for it, from the latest days' clicks."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from serpmart.base.tables import METRIC_DATE, SURFACE, Column, Table
from serpmart.config import Settings
from serpmart.marts.mart import DailyMart, DayContext, Mart, Restated, SpanContext, SpanningMart

if TYPE_CHECKING:
    import pandas as pd

DEEPEST_POSITION = 40
# A day adds a query's most shown items, up to this many, and any other item with LEAST_IMPRESSIONS.
TOP_ITEMS = 100
LEAST_IMPRESSIONS = 10
# A pair is graded once it has this many clicks, or this many expected clicks.
LEAST_EVIDENCE = 3
GRADE_FLOORS = (0.75, 1.25, 2.0)

_PAIR = (Column("query", "string", "The query as it is compared."), Column("item_id", "string", "The item."))
_POSITION = Column("position", "int", f"From 1 to {DEEPEST_POSITION}.")
_COUNTS = (
    Column("impressions", "bigint", "Of organic items, in searches that the ranker ordered."),
    Column("clicks", "bigint", "Those of them that were clicked."),
)
_WINDOW = (
    Column("metric_date", "date", "The last day of the clicks that were used."),
    Column("first_date", "date", "The first."),
    SURFACE,
)

CLICK_COUNTS = Table(
    "state_click_counts",
    "Impressions and clicks of each day's commonest queries.",
    (METRIC_DATE, SURFACE, *_PAIR, _POSITION, *_COUNTS),
    is_partitioned=True,
)

POSITION_BIAS = Table(
    "mart_position_bias",
    "How often each position is examined, over the latest days.",
    (
        *_WINDOW,
        _POSITION,
        *_COUNTS,
        Column(
            "is_identified", "boolean", "Whether items moved between positions enough to separate bias from appeal."
        ),
        Column("examination", "double", "Relative to the top organic position. NULL where it is not identified."),
        Column("ci_low", "double", "Its 95% interval."),
        Column("ci_high", "double", "The upper end."),
        Column("expected_ctr", "double", "An average item's click rate here. From raw rates if not identified."),
    ),
    key=("surface", "position"),
    day_column=None,
)

CLICK_JUDGMENTS = Table(
    "mart_click_judgments",
    "Each item's appeal for a query over the latest days, corrected for position bias.",
    (
        *_WINDOW,
        *_PAIR,
        *_COUNTS,
        Column("expected_clicks", "double", "What an average item would get at the same positions."),
        Column("coec", "double", "Clicks ÷ expected clicks."),
        Column(
            "smoothed_coec", "double", "The same, moved towards the usual value at its positions if data is scarce."
        ),
        Column("ci_low", "double", "Its 95% credible interval."),
        Column("ci_high", "double", "The upper end."),
        Column(
            "grade",
            "int",
            f"0, or 1, 2 or 3 from a smoothed_coec of {', '.join(map(str, GRADE_FLOORS))}. "
            f"NULL with under {LEAST_EVIDENCE} clicks, both real and expected.",
        ),
        Column("is_bias_identified", "boolean", "False where most of its expected clicks come from raw click rates."),
    ),
    key=("surface", "query", "item_id"),
    day_column=None,
)


def marts(settings: Settings) -> list[Mart]:
    return [
        DailyMart(CLICK_COUNTS, _click_counts, [CLICK_COUNTS.name]),
        *(
            SpanningMart(table, partial(_refit, table=table, fit=fit), [table.name])
            for table, fit in ((POSITION_BIAS, _position_bias), (CLICK_JUDGMENTS, _click_judgments))
        ),
    ]


def _click_counts(context: DayContext) -> str | None:
    if not context.settings.offline.click_queries:
        return None
    return context.sql(
        CLICK_COUNTS.name, deepest_position=DEEPEST_POSITION, top_items=TOP_ITEMS, least_impressions=LEAST_IMPRESSIONS
    )


def _refit(context: SpanContext, table: Table, fit: "Callable[[pd.DataFrame], pd.DataFrame]") -> Restated | None:
    """Run the table's query over the latest days, and call `fit` with the rows of each surface."""
    import pandas as pd

    days = context.published.days[-context.settings.offline.click_days :]
    if not days:
        return Restated(None, pd.DataFrame())
    if max(context.days) < days[0] and set(context.days) <= set(context.published.days):
        return None
    counts = context.engine.frame(context.sql(table.name, first=days[0], last=days[-1]))
    fitted = [fit(rows).assign(surface=surface) for surface, rows in counts.groupby("surface")]
    return Restated(None, pd.concat(fitted or [pd.DataFrame()]).assign(metric_date=days[-1], first_date=days[0]))


def _position_bias(cells: "pd.DataFrame") -> "pd.DataFrame":
    import numpy as np
    import pandas as pd

    from serpmart.offline.click_model import fit_bias

    (pairs, row), (positions, column) = (np.unique(cells[key], return_inverse=True) for key in ("pair", "position"))
    impressions, clicks = np.zeros((2, len(pairs), len(positions)))
    impressions[row, column], clicks[row, column] = cells["impressions"], cells["clicks"]
    bias = fit_bias(impressions, clicks)
    shown = impressions.sum(axis=0)
    examination = np.where(bias.is_identified, bias.weight, np.nan)
    margin = np.exp(1.96 * np.where(bias.is_identified, bias.log_error, 0))
    return pd.DataFrame(
        {
            "position": positions,
            "impressions": shown,
            "clicks": clicks.sum(axis=0),
            "is_identified": bias.is_identified,
            "examination": examination,
            "ci_low": examination / margin,
            "ci_high": examination * margin,
            "expected_ctr": bias.weight * clicks.sum() / (shown @ bias.weight or 1),
        }
    )


def _click_judgments(pairs: "pd.DataFrame") -> "pd.DataFrame":
    """Smooth and grade the pairs. A pair with no click and less than one expected click is left out."""
    import numpy as np

    from serpmart.offline.click_model import smooth

    clicks, expected, usual = pairs[["clicks", "expected_clicks", "usual_clicks"]].to_numpy(float).T
    smoothed, low, high = smooth(clicks, expected, usual, pairs["pair_count"].to_numpy(float))
    is_graded = np.maximum(clicks, expected) >= LEAST_EVIDENCE
    grade = np.where(is_graded, np.digitize(smoothed, GRADE_FLOORS), np.nan)
    judged = pairs.assign(coec=clicks / expected, smoothed_coec=smoothed, ci_low=low, ci_high=high, grade=grade)
    return judged[judged["query"].notna()]
