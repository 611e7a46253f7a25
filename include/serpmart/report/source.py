"""What one report reads: the warehouse, and the days and surface that it is about."""

import re
from datetime import date, timedelta
from functools import cached_property
from typing import Any

from serpmart.alerts import concerns
from serpmart.base.days import format_days
from serpmart.base.errors import UsageError, did_you_mean
from serpmart.base.tables import Need
from serpmart.config import Settings
from serpmart.explain.rows import Connection, Row, read_rows


class Source:
    """`report_day` is the day asked for. `day` has the figures: the same, or the last one before it that has any."""

    def __init__(self, db: Connection, settings: Settings, wanted: date | None) -> None:
        self.db, self.settings = db, settings
        self.today = concerns.now(settings).date()
        self.concerns: list[concerns.Concern] = []
        self.statuses = {row["metric_date"]: row for row in self.rows("from mart_day_status")}
        if not self.statuses:
            raise UsageError("No day has been built yet. Put logs under inbox/, then: serpmart run")
        if wanted and wanted not in self.statuses:
            raise UsageError(f"{wanted} has not been built. These days have: {format_days(self.statuses)}.")
        searched = {row["metric_date"] for row in self.rows("select distinct metric_date from mart_search_daily")}
        blocked = {day for day, row in self.statuses.items() if row["status"] == "blocked"}
        self.latest_day = concerns.newest_day(db, self.today) or max(self.statuses)
        self.report_day = wanted or self.latest_day
        self.is_blocked = self.report_day in blocked
        earlier = [day for day in searched - blocked if day < self.report_day]
        self.day = max(earlier, default=self.report_day) if self.is_blocked else self.report_day
        self.is_final = self.statuses[self.day]["is_final"]
        self.first_day = self.day - timedelta(days=settings.report.trend_days - 1)
        self.metrics = {row["metric"]: row for row in self.rows("from dim_metric")}

    @property
    def refusals(self) -> list[concerns.Concern]:
        return [concern for concern in self.concerns if concern.kind == "refused"]

    def rows(self, query: str, **given: Any) -> list[Row]:
        """A query's rows. Each `$name` in it is a keyword argument or an attribute of this object."""
        values = {name: given[name] if name in given else getattr(self, name) for name in re.findall(r"\$(\w+)", query)}
        return read_rows(self.db, query, **values)

    def history(self, table: str, where: str = "surface = $surface", **given: Any) -> dict[date, Row]:
        """A mart's rows over the days of the trends."""
        rows = self.rows(f"from {table} where metric_date between $first_day and $day and {where}", **given)
        return {row["metric_date"]: row for row in rows}

    @property
    def week_before(self) -> date:
        return self.day - timedelta(days=7)

    @cached_property
    def surface(self) -> str:
        query = """
            select surface from mart_search_daily where metric_date between $first_day and $day
            group by surface order by max(metric_date) desc, surface <> 'search', sum(searches) desc, surface"""
        names = [row["surface"] for row in self.rows(query)]
        chosen = self.settings.report.surface
        known = [row["surface"] for row in self.rows("select distinct surface from mart_search_daily")]
        if chosen and known and chosen not in known:
            raise UsageError(f"report.surface: no search has the surface '{chosen}'.{did_you_mean(chosen, known)}")
        return chosen or next(iter(names), "search")

    @cached_property
    def cutoff(self) -> int:
        """The published k that is nearest 10."""
        rows = self.rows("select k from mart_click_ranking_daily where metric_date = $day order by abs(k - 10), k")
        return rows[0]["k"] if rows else 10

    @cached_property
    def daily(self) -> dict[date, Row]:
        """The surface's service and click-ranking metrics by day."""
        ranking = self.history("mart_click_ranking_daily", "surface = $surface and k = $cutoff")
        return {day: ranking.get(day, {}) | row for day, row in self.history("mart_search_daily").items()}

    @property
    def figures(self) -> Row:
        """The day's row. Empty for a blocked day, even if it has rows from an earlier run."""
        return {} if self.statuses[self.day]["status"] == "blocked" else self.daily.get(self.day, {})

    @property
    def custom_metrics(self) -> list[str]:
        return [name for name, row in self.metrics.items() if row["family"] == "custom" and row["numerator"]]

    @cached_property
    def _judgments(self) -> list[Row]:
        return self.rows("""
            from mart_alert_daily
            where metric_date between $first_day and $day and kind = 'metric' and surface in ($surface, '')""")

    def judged(self, metric: str) -> dict[date, Row]:
        """By day, how a metric compares with its history. Empty for one that isn't watched."""
        names = (metric, f"{metric}_at_{self.cutoff}")
        return {row["metric_date"]: row for row in self._judgments if row["metric"] in names}

    def needs(self, *metrics: str) -> list[Need]:
        """The inputs that these metrics need."""
        return [Need(need) for metric in metrics if (need := self.metrics.get(metric, {}).get("needs"))]

    def comes_late(self, metric: str) -> bool:
        """Whether the metric counts events that can be credited long after their search."""
        return any(need.is_late for need in self.needs(metric))

    def may_grow(self, metric: str, day: date) -> bool:
        return self.comes_late(metric) and not self.statuses.get(day, {}).get("is_final")
