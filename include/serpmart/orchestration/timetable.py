"""One run for each day of the workspace's calendar."""

from datetime import UTC, date, time
from typing import Any
from zoneinfo import ZoneInfo

import pendulum
from airflow.timetables.base import DagRunInfo, DataInterval, TimeRestriction, Timetable

from serpmart.orchestration.run_days import (
    ONE_DAY,
    first_picked_day,
    label_moment,
    last_picked_day,
    next_nightly_day,
    on_the_clock,
    run_day,
)


class WorkspaceDays(Timetable):
    """A run's data interval is its day, and its id names that day.

    A cron timetable would take the backfill form's bounds as instants, and so build other days than those picked
    wherever the browser's zone isn't the workspace's.
    """

    def __init__(self, timezone: str, at: str) -> None:
        self._zone = ZoneInfo(timezone)
        self._at = time.fromisoformat(at)
        self.description = f"Evaluates each day at {self._at:%H:%M} on the next, in {timezone}"

    @property
    def summary(self) -> str:
        return f"{self._at:%H:%M} {self._zone.key}"

    def serialize(self) -> dict[str, Any]:
        return {"timezone": self._zone.key, "at": self._at.isoformat()}

    @classmethod
    def deserialize(cls, data: dict[str, Any]) -> "WorkspaceDays":
        return cls(**data)

    def next_dagrun_info(
        self, *, last_automated_data_interval: DataInterval | None, restriction: TimeRestriction
    ) -> DagRunInfo | None:
        last = last_automated_data_interval
        last_day = first_picked_day(last.start, self._zone) if last else None
        now = pendulum.now("UTC")
        # The DAG has no end date, so only a backfill gives both bounds.
        if restriction.earliest and restriction.latest:
            day = last_day + ONE_DAY if last_day else first_picked_day(restriction.earliest, self._zone)
            if day > last_picked_day(restriction.latest, self._zone) or self._interval(day).end > now:
                return None
            # Airflow names a backfill's run after this instant, without asking `generate_run_id`.
            return DagRunInfo(pendulum.instance(label_moment(day)), self._interval(day))
        # A day that had only a backfill or a manual run still gets its nightly run.
        owed = last_day if last and last.start == last.end else None
        day = next_nightly_day(now, self._at, self._zone, owed - ONE_DAY if owed else last_day)
        interval = self._interval(day)
        if last and day == owed:
            # No two runs can have the same logical date, which is the interval's start.
            interval = DataInterval(last.start.add(microseconds=1), interval.end)
        return DagRunInfo(self._moment(day + ONE_DAY, self._at), interval)

    def run_info_from_dag_run(self, *, dag_run: Any) -> DagRunInfo:
        """The run that the next one follows. A run that wasn't nightly is given as an instant, as it covers no night.

        Its id shows how it began. Its type doesn't, because a backfill takes over the runs that it repeats.
        """
        if dag_run.run_id.startswith("scheduled__"):
            return super().run_info_from_dag_run(dag_run=dag_run)
        return DagRunInfo.exact(pendulum.instance(dag_run.logical_date))

    def infer_manual_data_interval(self, *, run_after: pendulum.DateTime) -> DataInterval:
        # Airflow passes the run's logical date under this name.
        return self._interval(run_day("manual", run_after, pendulum.now("UTC"), self._zone).day)

    def generate_run_id(
        self, *, run_type: Any, run_after: pendulum.DateTime, data_interval: DataInterval | None, **extra: Any
    ) -> str:
        day = run_day(run_type, data_interval.start if data_interval else None, run_after, self._zone).day
        # A day has one scheduled run, but any number of manual ones.
        suffix = str(day) if run_type == "scheduled" else f"{day}__{run_after:%Y%m%dT%H%M%S.%f}"
        if run_type == "scheduled" and data_interval and data_interval.start.microsecond:
            # It follows another run of its day. After a change of zone, that day may have had a nightly run too.
            suffix += f"__{data_interval.start.astimezone(UTC):%Y%m%dT%H%M}"
        return run_type.generate_run_id(suffix=suffix)

    def _interval(self, day: date) -> DataInterval:
        return DataInterval(self._moment(day, time()), self._moment(day + ONE_DAY, time()))

    def _moment(self, day: date, clock: time) -> pendulum.DateTime:
        return pendulum.instance(on_the_clock(day, clock, self._zone))
