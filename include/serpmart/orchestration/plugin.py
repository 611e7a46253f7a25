"""The Airflow plugin, found through the package's entry point. Every task's process loads it, so it stays light."""

from typing import Any

from airflow.plugins_manager import AirflowPlugin

from serpmart.orchestration import listener
from serpmart.orchestration.timetable import WorkspaceDays


async def _report_page(scope: Any, receive: Any, send: Any) -> None:
    from serpmart.orchestration.report_page import app

    await app(scope, receive, send)


class SerpmartPlugin(AirflowPlugin):
    name = "serpmart"
    timetables = [WorkspaceDays]
    listeners = [listener]
    fastapi_apps = [{"name": "serpmart", "app": _report_page, "url_prefix": "/serpmart"}]
    external_views = [
        {"name": "Report", "href": "serpmart/report", "destination": "nav", "url_route": "serpmart-report"}
    ]
