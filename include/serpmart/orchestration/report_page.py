"""The latest report, served inside Airflow to whoever may read the daily DAG."""

from html import escape
from typing import Annotated, Any

from airflow.api_fastapi.app import get_auth_manager
from airflow.api_fastapi.auth.managers.models.resource_details import DagDetails
from airflow.api_fastapi.core_api.security import get_user
from fastapi import Depends, FastAPI, HTTPException
from fastapi.responses import HTMLResponse

from serpmart.errors import SerpmartError
from serpmart.orchestration.deployment import checked_workspace, open_workspace

_NO_REPORT = """<!doctype html>
<html lang="en"><meta charset="utf-8"><title>Search report</title>
<body style="font-family: sans-serif; margin: 2rem; background: white">
<main>
<h1>No report yet</h1>
<p>The first run of <code>serpmart_daily</code> that publishes a day writes one.</p>
"""
_FAULT = """<p role="alert" style="border: 2px solid #b3261e; padding: 1rem; white-space: pre-wrap">\
<strong>No run can work until this is fixed. <span lang="ja">修正するまで実行できません。</span></strong>
{}</p>"""
# The report quotes what shoppers typed. In a sandbox of its own, nothing in it can act as the logged-in user.
_HEADERS = {"Content-Security-Policy": "sandbox allow-scripts", "Cache-Control": "no-store"}

app = FastAPI(openapi_url=None)


@app.get("/report")
def report(user: Annotated[Any, Depends(get_user)]) -> HTMLResponse:
    if not get_auth_manager().is_authorized_dag(method="GET", details=DagDetails(id="serpmart_daily"), user=user):
        raise HTTPException(403, "The report is for those who may read serpmart_daily.")
    try:
        latest = open_workspace().reports / "latest.html"
    except SerpmartError as error:
        return HTMLResponse(_FAULT.format(escape(str(error))), 503, _HEADERS)
    page = latest.read_text(encoding="utf-8") if latest.exists() else _NO_REPORT
    try:
        checked_workspace()
    except SerpmartError as error:
        page = page.replace("<main>", "<main>" + _FAULT.format(escape(str(error))), 1)
    return HTMLResponse(page, headers=_HEADERS)
