"""The explorer, served inside Airflow to whoever may read the daily DAG."""

from functools import cache
from urllib.parse import urlencode

from airflow.api_fastapi.app import get_auth_manager
from airflow.api_fastapi.auth.managers.models.resource_details import DagDetails
from airflow.api_fastapi.core_api.security import bearer_scheme, get_user
from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import RedirectResponse, Response
from starlette.types import Receive, Scope, Send

from serpmart.orchestration.deployment import workspace_folder
from serpmart.web.app import create_app, message_page


async def app(scope: Scope, receive: Receive, send: Send) -> None:
    refusal = await _refusal(Request(scope))
    await (refusal or _explorer())(scope, receive, send)


@cache
def _explorer() -> Starlette:
    return create_app(workspace_folder())


async def _refusal(request: Request) -> Response | None:
    """Send a visitor who is logged out to the login, which then comes back to the same page."""
    try:
        user = await get_user(request, None, await bearer_scheme(request))
    except HTTPException:
        airflow = request.scope["root_path"].rpartition("/")[0]
        page = f"{request.url.path}?{request.url.query}"
        return RedirectResponse(f"{airflow}/api/v2/auth/login?{urlencode({'next': page})}", 303)
    may_read = get_auth_manager().is_authorized_dag
    if await run_in_threadpool(may_read, method="GET", details=DagDetails(id="serpmart_daily"), user=user):
        return None
    return message_page("ja" if request.query_params.get("lang") == "ja" else "en", "web.forbidden", 403)
