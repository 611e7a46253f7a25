"""Puts a run's summary in its note. A task can't write the note, but the scheduler can, and it calls these hooks."""

from typing import Any

from airflow.listeners import hookimpl

from serpmart.orchestration import DAG_IDS
from serpmart.orchestration.run_note import of_this_try, with_summary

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

    if dag_run.dag_id in DAG_IDS:
        key = of_this_try("summary", dag_run)
        query = select(XComModel.value).filter_by(dag_run_id=dag_run.id, task_id="report", key=key)
        dag_run.note = with_summary(dag_run.note, inspect(dag_run).session.scalar(query) or _NO_SUMMARY)
