"""What one report reads: the warehouse, and the periods, surface and segment that it is about."""

import re
from collections.abc import Mapping
from datetime import date, timedelta
from functools import cached_property
from typing import Any

from serpmart.alerts import concerns
from serpmart.base.days import format_days
from serpmart.base.errors import UsageError, did_you_mean
from serpmart.base.periods import Period
from serpmart.base.tables import Need
from serpmart.config import Settings
from serpmart.explain.rows import Connection, Row, read_rows
from serpmart.explain.scope import Segment
from serpmart.report.sums import pooled

# Conditions for `Source.rows`.
IN_PERIOD = "metric_date between $first and $day"
IN_AGAINST = "metric_date between $against_first and $against_last"
_IN_SEGMENT = "segment_name = $segment_name and segment_value = $segment_value"


class Source:
    """`report_period` was asked for. `period` has the figures: the same, or for a blocked day the last one that passed.

    `day` is the last day of `period` that was built. `against` is what it is compared with. A day that has no chosen
    `against` is compared with its usual range, or else with the seven days before.
    """

    def __init__(
        self,
        db: Connection,
        settings: Settings,
        period: Period | date | None = None,
        against: Period | None = None,
        surface: str | None = None,
        segment: Segment | None = None,
    ) -> None:
        self.db, self.settings, self.segment = db, settings, segment
        self.chosen_surface, self.has_chosen_against = surface, against is not None
        self.segment_name, self.segment_value = segment or ("", "")
        self.today = concerns.now(settings).date()
        self.concerns: list[concerns.Concern] = []
        self.statuses = {row["metric_date"]: row for row in self.rows("from mart_day_status")}
        if not self.statuses:
            raise UsageError("No day has been built yet. Put logs under inbox/, then: serpmart run")
        self._blocked = {day for day, row in self.statuses.items() if row["status"] == "blocked"}
        self._searches = self.rows("select metric_date, surface from mart_search_daily")
        self.latest_day = concerns.newest_day(db, self.today) or max(self.statuses)
        self.report_period = self.period = Period.of(period or self.latest_day)
        self.report_day = self._last_built(self.period)
        self.is_one_day = self.period.length == 1
        self.is_blocked = self._is_blocked(self.period)
        if self.is_blocked and self.is_one_day:
            passed = {row["metric_date"] for row in self._searches} - self._blocked
            self.period = Period.day(max((day for day in passed if day < self.report_day), default=self.report_day))
        self.first, self.day = self.period.first, self._last_built(self.period)
        self.first_day = min(self.first, self.day - timedelta(days=settings.report.trend_days - 1))
        self.against = self._against(against)
        self.against_first, self.against_last = self.against.first, self.against.last
        self.metrics = {row["metric"]: row for row in self.rows("from dim_metric")}
        self.surface = self._surface()
        self._check_segment()

    def _last_built(self, period: Period) -> date:
        if not (built := [day for day in self.statuses if day in period]):
            raise UsageError(f"{period} has not been built. These days have: {format_days(self.statuses)}.")
        return max(built)

    def _is_blocked(self, period: Period) -> bool:
        return self._blocked >= {day for day in self.statuses if day in period}

    def _against(self, chosen: Period | None) -> Period:
        if chosen == self.report_period:
            raise UsageError(f"{chosen} can't be compared with itself. Give another period to compare with.")
        if chosen:
            self._last_built(chosen)
            return chosen
        if self.is_morning:
            return Period(self.day - timedelta(days=7), self.day - timedelta(days=1))
        return self.period.previous()

    def _surface(self) -> str:
        known = {row["surface"] for row in self._searches}
        if chosen := self.chosen_surface or self.settings.report.surface:
            if known and chosen not in known:
                setting = "" if self.chosen_surface else "report.surface: "
                raise UsageError(f"{setting}No search has the surface '{chosen}'.{did_you_mean(chosen, known)}")
            return chosen
        query = """
            select surface from mart_search_daily where metric_date between $first_day and $day
            group by surface order by max(metric_date) desc, surface <> 'search', sum(searches) desc, surface"""
        return next((row["surface"] for row in self.rows(query)), "search")

    def _check_segment(self) -> None:
        if not self.segment or self.rows(f"select 1 from mart_segment_daily where {_IN_SEGMENT} limit 1"):
            return
        name, value = self.segment
        names = [row["segment_name"] for row in self.rows("select distinct segment_name from mart_segment_daily")]
        if name not in names:
            raise UsageError(f"There is no segment '{name}'. These are kept: {', '.join(sorted(names))}.")
        rows = self.rows("select distinct segment_value from mart_segment_daily where segment_name = $segment_name")
        raise UsageError(f"No search has {name} '{value}'.{did_you_mean(value, (r['segment_value'] for r in rows))}")

    @property
    def is_morning(self) -> bool:
        """Whether this is one whole day, which the alerts have judged."""
        return self.is_one_day and not self.segment

    @property
    def is_compared(self) -> bool:
        """Whether the headline figures are compared with `against`, and not with their usual values."""
        return self.has_chosen_against or not self.is_morning

    @property
    def is_final(self) -> bool:
        return self.statuses[self.day]["is_final"]

    def is_about(self, concern: concerns.Concern) -> bool:
        """Whether a concern belongs on this page. One about the logs belongs on every page."""
        if self.segment:
            return concern.kind not in ("query", "experiment")
        return not (concern.query and self.chosen_surface) or concern.query.surface == self.surface

    @property
    def refusals(self) -> list[concerns.Concern]:
        return [concern for concern in self.concerns if concern.kind == "refused"]

    def rows(self, query: str, **given: Any) -> list[Row]:
        """A query's rows. Each `$name` in it is a keyword argument or an attribute of this object."""
        values = {name: given[name] if name in given else getattr(self, name) for name in re.findall(r"\$(\w+)", query)}
        return read_rows(self.db, query, **values)

    def history(self, table: str, where: str = "surface = $surface") -> dict[date, Row]:
        """A mart's rows over the days of the trends, and those of `against`."""
        rows = self.rows(f"from {table} where (metric_date between $first_day and $day or {IN_AGAINST}) and {where}")
        return {row["metric_date"]: row for row in rows}

    def trend_of(self, history: Mapping[date, Row]) -> dict[date, Row]:
        return {day: row for day, row in history.items() if self.first_day <= day <= self.day}

    def over(self, history: Mapping[date, Row], period: Period) -> Row:
        """The figures of a period, from its rows in a history."""
        return pooled((row for day, row in sorted(history.items()) if day in period), self.metrics)

    @cached_property
    def cutoff(self) -> int:
        """The published k that is nearest 10."""
        rows = self.rows(f"select k from mart_click_ranking_daily where {IN_PERIOD} order by abs(k - 10), k limit 1")
        return rows[0]["k"] if rows else 10

    @cached_property
    def segment_history(self) -> dict[date, Row]:
        return self.history("mart_segment_daily", f"surface = $surface and {_IN_SEGMENT}")

    def at_cutoff(self, row: Row, k: int) -> Row:
        """A row of mart_segment_daily with the ranking metrics of one cutoff, named as in mart_click_ranking_daily."""
        ranking = {name for name in row if self.metrics.get(name, {}).get("family") == "ranking"}
        renamed = {re.sub(rf"_at_{k}(?=_|$)", "", name): row[name] for name in ranking}
        return {name: value for name, value in (row | renamed).items() if name not in ranking}

    @cached_property
    def daily(self) -> dict[date, Row]:
        """The service and click-ranking metrics by day, of the surface or of its segment."""
        if self.segment:
            return {day: self.at_cutoff(row, self.cutoff) for day, row in self.segment_history.items()}
        ranking = self.history("mart_click_ranking_daily", "surface = $surface and k = $cutoff")
        return {day: ranking.get(day, {}) | row for day, row in self.history("mart_search_daily").items()}

    @cached_property
    def figures(self) -> Row:
        """The period's figures. Empty if it is blocked, even if it has rows from an earlier run."""
        return {} if self._is_blocked(self.period) else self.figures_of(self.period)

    @cached_property
    def figures_before(self) -> Row:
        return self.figures_of(self.against)

    def figures_of(self, period: Period) -> Row:
        """Users are counted once for each whole day, week and month. Any other period or segment has no such count."""
        figures = self.over(self.daily, period)
        if self.segment or period.kind not in ("week", "month"):
            return figures
        query = "from mart_search_period where period = $kind and metric_date = $start and surface = $surface"
        return dict(*self.rows(query, kind=period.kind, start=period.first)) | figures

    def published_days(self, period: Period) -> list[date]:
        """The days of a period on which the surface has searches."""
        rows = [row for row in self._searches if row["surface"] == self.surface]
        return sorted(row["metric_date"] for row in rows if row["metric_date"] in period)

    @cached_property
    def checks(self) -> list[Row]:
        """The audit's rows for the period that was asked for."""
        query = """
            from mart_data_quality_daily where metric_date between $start and $report_day
            order by table_name, check_name, metric_date"""
        return self.rows(query, start=self.report_period.first)

    @property
    def custom_metrics(self) -> list[str]:
        return [name for name, row in self.metrics.items() if row["family"] == "custom" and row["numerator"]]

    @cached_property
    def judgments(self) -> list[Row]:
        """How the watched metrics of each day of the trends compare with their history. A segment has no such rows."""
        query = """
            select metric_date, surface, metric, status, expected, expected_low, expected_high from mart_alert_daily
            where metric_date between $first_day and $day and kind = 'metric' and surface in ($surface, '')"""
        return [] if self.segment else self.rows(query)

    def judged(self, metric: str) -> dict[date, Row]:
        """One metric's judgments by day. Empty for one that isn't watched."""
        names = (metric, f"{metric}_at_{self.cutoff}")
        return {row["metric_date"]: row for row in self.judgments if row["metric"] in names}

    def needs(self, *metrics: str) -> list[Need]:
        """The inputs that these metrics need."""
        return [Need(need) for metric in metrics if (need := self.metrics.get(metric, {}).get("needs"))]

    def comes_late(self, metric: str) -> bool:
        """Whether the metric counts events that can be credited long after their search."""
        return any(need.is_late for need in self.needs(metric))

    def may_grow(self, metric: str, day: date) -> bool:
        return not self.statuses.get(day, {}).get("is_final") and self.comes_late(metric)
