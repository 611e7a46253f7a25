"""The kinds of chart, each with the settings that Superset stores for it."""

import json
from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import KW_ONLY, dataclass, field
from typing import Any, ClassVar


@dataclass(frozen=True)
class Chart(ABC):
    dataset: str
    metrics: tuple[str, ...]
    _: KW_ONLY
    title: str = ""  # by default, the metrics' names
    by: tuple[str, ...] = ()
    where: Mapping[str, str | bool | int] = field(default_factory=dict)
    is_for_all_surfaces: bool = False

    viz_type: ClassVar[str]
    height: ClassVar[int] = 46

    @abstractmethod
    def options(self, number_format: str) -> dict[str, Any]: ...

    def params(self, number_format: str) -> dict[str, Any]:
        """The chart's settings. The dashboard's time filter replaces the time range that is given here."""
        tests = [(column, "==", value) for column, value in self.where.items()]
        filters = [
            {"expressionType": "SIMPLE", "clause": "WHERE", "subject": column, "operator": test, "comparator": value}
            for column, test, value in [("metric_date", "TEMPORAL_RANGE", "No filter"), *tests]
        ]
        return {"viz_type": self.viz_type, "adhoc_filters": filters, **self.options(number_format)}


@dataclass(frozen=True)
class Number(Chart):
    viz_type = "big_number_total"
    height = 18

    def options(self, number_format: str) -> dict[str, Any]:
        return {"metric": self.metrics[0], "y_axis_format": number_format, "header_font_size": 0.5}


@dataclass(frozen=True)
class Lines(Chart):
    viz_type = "echarts_timeseries_line"

    def options(self, number_format: str) -> dict[str, Any]:
        return {
            "x_axis": "metric_date",
            "time_grain_sqla": "P1D",
            "metrics": list(self.metrics),
            "groupby": list(self.by),
            "row_limit": 50_000,
            "y_axis_format": number_format,
            "x_axis_time_format": "%m-%d",
            "xAxisLabelRotation": 45,
            "tooltipTimeFormat": "%Y-%m-%d",
            "show_legend": bool(self.by) or len(self.metrics) > 1,
            "truncate_metric": len(self.metrics) == 1,
            # Without a marker, a day with no neighbour, such as a weekly run's, would not show.
            "markerEnabled": True,
            "markerSize": 4,
            "rich_tooltip": True,
            "showTooltipTotal": False,
            "showTooltipPercentage": False,
        }


@dataclass(frozen=True)
class Bars(Chart):
    viz_type = "echarts_timeseries_bar"

    def options(self, number_format: str) -> dict[str, Any]:
        return {
            "x_axis": self.by[0],
            "xAxisForceCategorical": True,
            "x_axis_sort": self.by[0],
            "x_axis_sort_asc": True,
            "metrics": list(self.metrics),
            "groupby": [],
            "y_axis_format": number_format,
            "show_legend": False,
        }


@dataclass(frozen=True)
class Totals(Chart):
    """A table of the largest groups by the first metric."""

    viz_type = "table"
    height = 60

    def options(self, number_format: str) -> dict[str, Any]:
        grouping = {"query_mode": "aggregate", "groupby": list(self.by), "metrics": list(self.metrics)}
        return {**_TABLE, **grouping, "order_desc": True}


@dataclass(frozen=True)
class Listing(Chart):
    """The columns `by` of a table's own rows, ordered by the first four: days descending, others ascending."""

    formats: Mapping[str, str] = field(default_factory=dict, kw_only=True)

    viz_type = "table"

    def options(self, number_format: str) -> dict[str, Any]:
        return {
            **_TABLE,
            "query_mode": "raw",
            "all_columns": list(self.by),
            "order_by_cols": [json.dumps([column, column != "metric_date"]) for column in self.by[:4]],
            "table_timestamp_format": "%Y-%m-%d",
            "column_config": {column: {"d3NumberFormat": shown} for column, shown in self.formats.items()},
        }


# Superset would otherwise draw a user's query as HTML.
_TABLE = {"allow_render_html": False, "row_limit": 200, "include_search": True, "show_cell_bars": False}
