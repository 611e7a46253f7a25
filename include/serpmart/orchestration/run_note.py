"""A listener that puts a run's summary in its note, which Airflow shows at the top of the run's page.

A task can't write the note. The scheduler can, and it calls these hooks as a run starts and ends.
"""

import re
from typing import Any

from airflow.listeners import hookimpl

DAG_IDS = {"serpmart_daily", "serpmart_backfill"}
_LONGEST_NOTE = 1000  # the size of Airflow's column
_LONGEST_LINE = 400
_FOOTER = "The whole summary is in the log of report."
_OUR_PART = re.compile(rf"(`[^`\n]*`\s+)*{re.escape(_FOOTER)}")
_NO_SUMMARY = "No summary: the task report did not finish. See the tasks' logs."


def of_this_try(name: str, dag_run: Any) -> str:
    """An XCom key that changes when the run is cleared. A task that doesn't start again keeps its old XComs."""
    return f"{name}_{dag_run.clear_number}"


def with_summary(note: str | None, summary: str) -> str | None:
    """The note with as many of the summary's lines as fit, in place of earlier ones. What a person wrote stays."""
    own = _OUR_PART.sub("", note or "").strip()
    ending, shown = f"{_FOOTER}\n\n{own}".strip(), ""
    for line in summary.splitlines():
        text = " ".join(line.replace("`", "'").split())
        # As code, so that a file's name is never read as Markdown.
        paragraph = f"`{text[:_LONGEST_LINE]}{'…' * (len(text) > _LONGEST_LINE)}`\n\n"
        if len(shown + paragraph + ending) > _LONGEST_NOTE:
            break
        shown += paragraph
    return shown + ending if shown else own or None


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
