"""Telling a Slack-compatible webhook of each new alert, once. Its URL is a secret, and no message or log holds it."""

import hashlib
import json
import os
import re
from datetime import date, timedelta
from html import escape
from math import ceil
from typing import TYPE_CHECKING

from serpmart import warehouse
from serpmart.alerts.reading import Alert, explain_alert, read_alerts
from serpmart.alerts.wording import alert_text
from serpmart.config import Settings
from serpmart.durable import read_json, write_json
from serpmart.explain import latest_day, wording
from serpmart.workspace import Workspace

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

URL_VARIABLE = "SERPMART_WEBHOOK_URL"
_TIMEOUT_SECONDS = 10
_MOST_LISTED = 20
_MOST_EXPLAINED = 5
# Mattermost ignores `mrkdwn`, and would make mentions and links of these. A zero-width space after each stops that.
_LIVE_MARKUP = re.compile(r"[@\]]|:(?=//)|(?<=\w)\.(?=[^\W\d])")


def tell_webhook(workspace: Workspace) -> list[str]:
    """Send one message with the alerts that are news, and give a warning where that fails."""
    url = os.environ.get(URL_VARIABLE, "").strip()
    if not url or not workspace.settings.alerts.webhook or not workspace.warehouse.exists():
        return []
    settings, record = workspace.settings, workspace.state / "alerts-told.json"
    with workspace.lock("webhook"), warehouse.connect(workspace) as db:
        if (latest := latest_day(db)) is None:
            return []
        # An alert stays news until its day has had time to turn final.
        recent = latest - timedelta(days=ceil(settings.definitions.attribution_hours / 24) + 2)
        saved = read_json(record) or {"told": [], "owed_from": None}
        first = min(recent, date.fromisoformat(saved["owed_from"] or str(recent)))
        news = [alert for alert in read_alerts(db, first, date.max) if _key(alert) not in saved["told"]]
        if not news:
            return []
        if fault := _post(url, _message(db, settings, news)):
            write_json(record, saved | {"owed_from": str(news[-1].metric_date)})
            return [f"The webhook was not told of {len(news)} new alert(s); the next run will try again. {fault}"]
        write_json(record, {"told": [*saved["told"], *map(_key, news)], "owed_from": None})
    return []


def _key(alert: Alert) -> str:
    """Restating a day may change which segment shows a fault best, or how it is counted. It is the same alert."""
    about = {
        "metric": [alert.metric],
        "segment": [alert.metric],
        "blocked_item": [alert.kind],
    }.get(alert.kind, [alert.kind, alert.subject])
    return hashlib.sha256(json.dumps([str(alert.metric_date), alert.surface, *about]).encode()).hexdigest()[:16]


def _message(db: "DuckDBPyConnection", settings: Settings, alerts: list[Alert]) -> str:
    language, lines = settings.alerts.language, []
    for n, alert in enumerate(alerts[:_MOST_LISTED]):
        if n == 0 or alert.metric_date != alerts[n - 1].metric_date:
            lines.append(
                wording.pick(language, "serpmart: alerts for {}", "serpmart: {}のアラート").format(alert.metric_date)
            )
        lines.append(f"• {alert_text(alert, settings, language)}")
        explanation = explain_alert(db, settings, alert) if n < _MOST_EXPLAINED else None
        if explanation and explanation.causes:
            lines.append(f"    ↳ {wording.cause(explanation.causes[0], explanation, language)}")
    if more := len(alerts[_MOST_LISTED:]):
        lines.append(wording.pick(language, f"{more} more are in the report.", f"ほか{more}件はレポートにあります。"))
    return escape(_LIVE_MARKUP.sub("\\g<0>\u200b", "\n".join(lines)), quote=False)


def _post(url: str, text: str) -> str | None:
    """What went wrong, in words that can't hold the URL. httpx isn't used, as it logs every request's."""
    from http.client import HTTPException
    from urllib.error import HTTPError, URLError
    from urllib.request import (
        HTTPDefaultErrorHandler,
        HTTPErrorProcessor,
        HTTPHandler,
        HTTPSHandler,
        OpenerDirector,
        ProxyHandler,
        Request,
    )

    not_a_url = f"{URL_VARIABLE} is not an http or https URL."
    if not url.lower().startswith(("http://", "https://")):
        return not_a_url
    body = {"text": text, "mrkdwn": False, "unfurl_links": False, "unfurl_media": False}
    # Without a redirect handler: a redirected POST turns into a GET, which would succeed with nothing told.
    opener = OpenerDirector()
    for handler in (ProxyHandler, HTTPHandler, HTTPSHandler, HTTPErrorProcessor, HTTPDefaultErrorHandler):
        opener.add_handler(handler())
    try:
        request = Request(
            url, json.dumps(body).encode(), {"Content-Type": "application/json", "User-Agent": "serpmart"}
        )
        opener.open(request, timeout=_TIMEOUT_SECONDS).close()
    except HTTPError as error:
        error.close()
        return f"It answered with status {error.code}."
    except ValueError:
        return not_a_url
    except (OSError, HTTPException) as error:
        cause = error.reason if isinstance(error, URLError) and isinstance(error.reason, OSError) else error
        return f"It could not be reached: {type(cause).__name__}."
    return None
