"""The latest report, served inside Airflow to whoever may read the daily DAG."""

import time
from html import escape
from typing import Annotated, Any

from airflow.api_fastapi.app import get_auth_manager
from airflow.api_fastapi.auth.managers.models.resource_details import DagDetails
from airflow.api_fastapi.core_api.security import get_user
from fastapi import Depends, FastAPI, HTTPException
from fastapi.responses import HTMLResponse

from serpmart.base.errors import SerpmartError
from serpmart.orchestration.deployment import checked_workspace, workspace_folder

_NO_REPORT = """<!doctype html>
<html lang="en"><meta charset="utf-8"><title>Search report</title>
<body style="font-family: sans-serif; margin: 2rem; background: white">
<main>
<h1>No report yet</h1>
<p>The first run of <code>serpmart_daily</code> that publishes a day writes one.</p>
"""
_NOTICE = '<p role="alert" style="border: 2px solid #b3261e; padding: 1rem; white-space: pre-wrap">{}</p>'
_WRONG_SETTINGS = "No run can work until this is fixed. 修正するまで実行できません。\n{}"
_OLD = "No run has written a report for {0} hours. レポートは{0}時間更新されていません。"
_OLD_AFTER_HOURS = 36
# The report quotes what shoppers typed. In a sandbox of its own, nothing in it can act as the logged-in user.
_HEADERS = {"Content-Security-Policy": "sandbox allow-scripts", "Cache-Control": "no-store"}

app = FastAPI(openapi_url=None)


@app.get("/report")
def report(user: Annotated[Any, Depends(get_user)]) -> HTMLResponse:
    if not get_auth_manager().is_authorized_dag(method="GET", details=DagDetails(id="serpmart_daily"), user=user):
        raise HTTPException(403, "The report is for those who may read serpmart_daily.")
    latest = workspace_folder() / "reports" / "latest.html"
    page, notices = latest.read_text(encoding="utf-8") if latest.exists() else _NO_REPORT, []
    try:
        checked_workspace()
    except SerpmartError as error:
        notices.append(_WRONG_SETTINGS.format(error))
    if latest.exists() and (hours := int(time.time() - latest.stat().st_mtime) // 3600) >= _OLD_AFTER_HOURS:
        notices.append(_OLD.format(hours))
    above = "".join(_NOTICE.format(escape(notice)) for notice in notices)
    return HTMLResponse(page.replace("<main>", f"<main>{above}", 1), headers=_HEADERS)
