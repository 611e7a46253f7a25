"""Puts a run's summary in its note. A task could only overwrite the note, so the scheduler calls these hooks."""

from typing import Any

from airflow.listeners import hookimpl

from serpmart.orchestration import DAG_IDS
from serpmart.orchestration.run_note import with_summary

_NO_SUMMARY = "No summary: the task report did not finish. See the tasks' logs."


@hookimpl
def on_dag_run_running(dag_run: Any) -> None:
    if dag_run.dag_id in DAG_IDS and dag_run.note:
        dag_run.note = with_summary(dag_run.note, "")


@hookimpl
def on_dag_run_success(dag_run: Any) -> None:
    _show_summary(dag_run)


@hookimpl
def on_dag_run_failed(dag_run: Any) -> None:
    _show_summary(dag_run)


def _show_summary(dag_run: Any) -> None:
    from airflow.models.xcom import XComModel
    from sqlalchemy import inspect, select

    if dag_run.dag_id not in DAG_IDS:
        return
    session, summary = inspect(dag_run).session, None
    report = dag_run.get_task_instance("report", session=session)
    # A task that was cleared and never started again keeps its old XComs.
    if report and report.state in ("success", "failed"):
        saved = {"dag_run_id": dag_run.id, "task_id": "report", "key": f"summary_{report.try_number}"}
        summary = session.scalar(select(XComModel.value).filter_by(**saved))
    dag_run.note = with_summary(dag_run.note, summary or _NO_SUMMARY)
