"""A test collection made from the latest days' clicks, and the position bias that is taken out of them."""

from collections.abc import Callable, Iterator
from datetime import date
from functools import partial
from typing import TYPE_CHECKING

from serpmart.base.tables import METRIC_DATE, SURFACE, Column, Table
from serpmart.config import Settings
from serpmart.engines.sql import divide
from serpmart.marts.mart import DailyMart, DayContext, Mart, Restated, SpanContext, SpanningMart
from serpmart.offline.daily_scores import is_ranked

if TYPE_CHECKING:
    import pandas as pd

DEEPEST_POSITION = 40
# A pair is graded once it has this many clicks, or was expected to.
LEAST_EVIDENCE = 3
GRADE_FLOORS = (0.75, 1.25, 2.0)

_PAIR = (Column("query", "string", "The query as it is compared."), Column("item_id", "string", "The item."))
_POSITION = Column("position", "int", f"From 1 to {DEEPEST_POSITION}.")
_COUNTS = (
    Column("impressions", "bigint", "In searches that the ranker ordered."),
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
        Column("is_identified", "boolean", "Whether items moved between positions enough to tell bias from appeal."),
        Column("examination", "double", "Relative to the top position. NULL where it is not identified."),
        Column("ci_low", "double", "Its 95% interval."),
        Column("ci_high", "double", "The upper end."),
        Column("expected_ctr", "double", "An average item's click rate here. It leans on raw rates if unidentified."),
    ),
    key=("surface", "position"),
    day_column=None,
)

CLICK_JUDGMENTS = Table(
    "mart_click_judgments",
    "Each item's appeal for a query over the latest days, with position bias taken out.",
    (
        *_WINDOW,
        *_PAIR,
        *_COUNTS,
        Column("expected_clicks", "double", "What an average item would get at the same positions."),
        Column("coec", "double", "Clicks ÷ expected clicks."),
        Column(
            "smoothed_coec", "double", "The same, drawn towards what is usual at its positions if evidence is thin."
        ),
        Column("ci_low", "double", "Its 95% credible interval."),
        Column("ci_high", "double", "The upper end."),
        Column(
            "grade",
            "int",
            f"0, or 1, 2 or 3 from a smoothed_coec of {', '.join(map(str, GRADE_FLOORS))}. "
            f"NULL with under {LEAST_EVIDENCE} clicks, both real and expected.",
        ),
        Column("is_bias_identified", "boolean", "False where most of its expected clicks rest on raw click rates."),
    ),
    key=("surface", "query", "item_id"),
    day_column=None,
)


def marts(settings: Settings) -> list[Mart]:
    return [
        DailyMart(CLICK_COUNTS, _click_counts),
        SpanningMart(POSITION_BIAS, partial(_refit, build=_position_bias)),
        SpanningMart(CLICK_JUDGMENTS, partial(_refit, build=_click_judgments)),
    ]


def _click_counts(context: DayContext) -> str | None:
    if not (most := context.settings.offline.click_queries):
        return None
    pages = f"""
        select serp_id, search_date, surface, query from fct_serp
        where is_counted and query is not null and shown_items > 0 and {is_ranked(context.settings)}"""
    # Queries are numbered, as millions of impressions are grouped far faster by one number than by three columns.
    context.engine.cache(
        "click_model_queries",
        f"""select search_date, surface, query, query_no from (
            select *, row_number() over (partition by search_date, surface order by pages desc, query) as place
            from (
                select search_date, surface, query, count(*) as pages, min(serp_id) as query_no
                from ({pages}) as ranked group by search_date, surface, query
            ) as volumes
        ) as ordered
        join (
            select metric_date as search_date, surface from mart_search_daily where clicked_impressions is not null
        ) as tracked using (search_date, surface)
        where place <= {most}""",
    )
    context.engine.cache(
        "click_model_pages",
        f"""select serp_id, query_no
        from ({pages}) as ranked join click_model_queries using (search_date, surface, query)""",
    )
    return f"""
        select search_date as metric_date, surface, query, item_id, "position", impressions, clicks
        from (
            select query_no, item_id, "position", count(*) as impressions, sum(cast(is_clicked as int)) as clicks
            from fct_impression join click_model_pages using (serp_id)
            where "position" <= {DEEPEST_POSITION} and item_id is not null
            group by query_no, item_id, "position"
        ) as counts
        join click_model_queries using (query_no)"""


def _refit(
    context: SpanContext, build: "Callable[[SpanContext, list[date]], Iterator[pd.DataFrame]]"
) -> Restated | None:
    import pandas as pd

    days = context.published.days[-context.settings.offline.click_days :]
    if days and max(context.days) < days[0] and set(context.days) <= set(context.published.days):
        return None
    frames = [rows.assign(metric_date=days[-1], first_date=days[0]) for rows in build(context, days)] if days else []
    return Restated(None, pd.concat(frames) if frames else pd.DataFrame())


def _position_bias(context: SpanContext, days: list[date]) -> Iterator["pd.DataFrame"]:
    """It leaves click_model_cells in the engine, for the judgments."""
    import numpy as np
    import pandas as pd

    from serpmart.offline.click_model import fit_bias

    context.published.attach(CLICK_COUNTS.name, days[0], days[-1])
    context.engine.cache(
        "click_model_cells",
        f"""select surface, query, item_id, "position",
            cast(sum(impressions) as bigint) as impressions, cast(coalesce(sum(clicks), 0) as bigint) as clicks
        from {CLICK_COUNTS.name} group by surface, query, item_id, "position" """,
    )
    # Pairs without a click tell nothing about the bias, and are fetched as one.
    cells = context.engine.frame("""
        select surface, coalesce(pair, 0) as pair, "position", sum(impressions) as impressions, sum(clicks) as clicks
        from click_model_cells
        left join (
            select surface, query, item_id, row_number() over (order by surface, query, item_id) as pair
            from click_model_cells where clicks > 0 group by surface, query, item_id
        ) as clicked using (surface, query, item_id)
        group by surface, pair, "position" """)
    for surface, rows in cells.groupby("surface"):
        (pairs, row), (positions, column) = (np.unique(rows[key], return_inverse=True) for key in ("pair", "position"))
        impressions, clicks = np.zeros((2, len(pairs), len(positions)))
        impressions[row, column], clicks[row, column] = rows["impressions"], rows["clicks"]
        bias = fit_bias(impressions, clicks)
        shown = impressions.sum(axis=0)
        examination = np.where(bias.is_identified, bias.weight, np.nan)
        margin = np.exp(1.96 * np.where(bias.is_identified, bias.log_error, 0))
        yield pd.DataFrame(
            {
                "surface": surface,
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


def _click_judgments(context: SpanContext, days: list[date]) -> Iterator["pd.DataFrame"]:
    """A pair with no click that wasn't expected to get one says nothing, and is left out."""
    import numpy as np

    from serpmart.offline.click_model import smooth

    context.published.attach(POSITION_BIAS.name)
    pairs = context.engine.frame(f"""
        select surface, query, item_id, sum(impressions) as impressions, sum(clicks) as clicks,
            round(sum(impressions * expected_ctr), 9) as expected_clicks,
            round(sum(impressions * raw_ctr), 9) as usual_clicks,
            sum(impressions * expected_ctr * (cast(is_identified as int) - 0.5)) > 0 as is_bias_identified
        from click_model_cells
        join (
            select surface, "position", expected_ctr, {divide("clicks", "impressions")} as raw_ctr, is_identified
            from {POSITION_BIAS.name}
        ) as bias using (surface, "position")
        group by surface, query, item_id
        having sum(impressions * expected_ctr) > 0""")
    context.engine.drop("click_model_cells")
    for _, rows in pairs.groupby("surface"):
        clicks, expected, usual = rows[["clicks", "expected_clicks", "usual_clicks"]].to_numpy(float).T
        smoothed, low, high = smooth(clicks, expected, usual)
        is_graded = np.maximum(clicks, expected) >= LEAST_EVIDENCE
        grade = np.where(is_graded, np.digitize(smoothed, GRADE_FLOORS), np.nan)
        judged = rows.assign(coec=clicks / expected, smoothed_coec=smoothed, ci_low=low, ci_high=high, grade=grade)
        yield judged[(clicks > 0) | (expected >= 1)]
