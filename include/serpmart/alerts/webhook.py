"""Telling a Slack-compatible webhook of each alert and concern, once. Nothing shown holds its URL."""

import hashlib
import json
import os
import re
from collections.abc import Sequence
from contextlib import nullcontext
from dataclasses import replace
from datetime import date, timedelta
from html import escape
from itertools import groupby
from math import ceil
from typing import TYPE_CHECKING

from serpmart import warehouse
from serpmart.alerts.concerns import Concern, read_concerns
from serpmart.alerts.reading import Alert, explain_alert, read_alerts
from serpmart.alerts.record import Record
from serpmart.alerts.wording import alert_text
from serpmart.config import Settings
from serpmart.explain import Explanation, latest_day, wording
from serpmart.explain.results import QUERY
from serpmart.workspace import Workspace

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

URL_VARIABLE = "SERPMART_WEBHOOK_URL"
_TIMEOUT_SECONDS = 10
_MOST_LISTED = 20
_MOST_EXPLAINED = 5
_MOST_CONCERNS = 10
# A query that fewer people typed may tell who they are.
_LEAST_USERS = 10
# A segment of the user's own can have the name `query`.
_QUERY_DIMENSIONS = (QUERY, f"segment {QUERY}")
_HEADINGS = {
    "failure": ("the run failed", "実行に失敗しました"),
    "stale": ("the figures are out of date", "データが更新されていません"),
    "refused": ("files were refused", "取り込めないファイルがあります"),
    "experiment": ("an experiment needs attention", "確認が必要な実験があります"),
    "held": ("{day} is held back", "{day}の公開を保留しています"),
}
# Mattermost ignores `mrkdwn`, and would make mentions and links of these. A zero-width space after each stops that.
_LIVE_MARKUP = re.compile(r"[@\]]|:(?=//)|(?<=\w)\.(?=[^\W\d])")


def tell_webhook(
    workspace: Workspace, missing: Sequence[tuple[date, str]] = (), failures: Sequence[str] = ()
) -> list[str]:
    """Keep the run's faults for the report, and send one message with what is new. Give a warning where that fails.

    `missing` has each day and log that the run gave up waiting for. `failures` says what else failed the run, in
    words that hold no user's data.
    """
    url = os.environ.get(URL_VARIABLE, "").strip()
    with (
        workspace.lock("webhook"),
        warehouse.connect(workspace) if workspace.warehouse.exists() else nullcontext() as db,
    ):
        record = Record.read(workspace)
        awaited = {(day, log) for day, log in record.missing if not (db and _is_published(db, day))}
        record.missing, record.failures = sorted({*awaited, *missing}), list(failures)
        warnings = _tell(url, workspace, db, record) if url and workspace.settings.alerts.webhook else []
        record.write(workspace)
    return warnings


def _tell(url: str, workspace: Workspace, db: "DuckDBPyConnection | None", record: Record) -> list[str]:
    """Send what `record` doesn't have, and add it there."""
    settings, told = workspace.settings, {*record.told, *record.standing}
    concerns = read_concerns(workspace, db, record, settings.alerts.language)
    standing = {key for concern in concerns for key in _concern_keys(concern)}
    record.standing = sorted(standing & told)
    concerns = [concern for concern in concerns if _concern_keys(concern) - told]
    alerts = _recent_alerts(db, settings, record.owed_from) if db else []
    alerts = [alert for alert in alerts if _alert_key(alert) not in told]
    lines = _concern_lines(concerns, settings.alerts.language) + (_alert_lines(db, settings, alerts) if db else [])
    if lines and (fault := _post(url, escape(_LIVE_MARKUP.sub("\\g<0>\u200b", "\n".join(lines)), quote=False))):
        record.owed_from = alerts[-1].metric_date if alerts else record.owed_from
        owed = len(concerns) + len(alerts)
        return [f"The webhook was not told of {owed} new alert(s); the next run will try again. {fault}"]
    record.told += map(_alert_key, alerts)
    record.standing, record.owed_from = sorted(standing), None
    return []


def _is_published(db: "DuckDBPyConnection", day: date) -> bool:
    return bool(db.execute("from mart_day_status where metric_date = ? and status = 'published'", [day]).fetchall())


def _recent_alerts(db: "DuckDBPyConnection", settings: Settings, owed_from: date | None) -> list[Alert]:
    if (latest := latest_day(db)) is None:
        return []
    # An alert stays news until its day has had time to turn final.
    recent = latest - timedelta(days=ceil(settings.definitions.attribution_hours / 24) + 2)
    return read_alerts(db, min(recent, owed_from or recent), date.max)


def _alert_key(alert: Alert) -> str:
    """Restating a day may change which segment shows a fault best, or how it is counted. It is the same alert."""
    about = {
        "metric": [alert.metric],
        "segment": [alert.metric],
        "blocked_item": [alert.kind],
    }.get(alert.kind, [alert.kind, alert.subject])
    return _key(alert.metric_date, alert.surface, *about)


def _concern_keys(concern: Concern) -> set[str]:
    return {_key(*cause) for cause in concern.causes}


def _key(*about: object) -> str:
    return hashlib.sha256(json.dumps(list(map(str, about))).encode()).hexdigest()[:16]


def _concern_lines(concerns: list[Concern], language: str) -> list[str]:
    lines = []
    for kind, group in groupby(concerns, lambda concern: concern.kind):
        of_kind = list(group)
        for day, of_day in groupby(of_kind[:_MOST_CONCERNS], lambda concern: concern.day):
            lines.append(f"serpmart: {wording.pick(language, *_HEADINGS[kind]).format(day=day)}")
            lines += [f"• {' '.join(concern.text.split())}" for concern in of_day]
        if more := len(of_kind[_MOST_CONCERNS:]):
            rest = f"{more} more: see serpmart status.", f"ほか{more}件は serpmart status で確認できます。"
            lines.append(_more_in_report(more, language) if kind == "experiment" else wording.pick(language, *rest))
    return lines


def _more_in_report(more: int, language: str) -> str:
    return wording.pick(language, f"{more} more are in the report.", f"ほか{more}件はレポートにあります。")


def _alert_lines(db: "DuckDBPyConnection", settings: Settings, alerts: list[Alert]) -> list[str]:
    language, lines = settings.alerts.language, []
    for n, alert in enumerate(alerts[:_MOST_LISTED]):
        if n == 0 or alert.metric_date != alerts[n - 1].metric_date:
            lines.append(
                wording.pick(language, "serpmart: alerts for {}", "serpmart: {}のアラート").format(alert.metric_date)
            )
        shown = replace(alert, subject=f"{QUERY}=…") if alert.subject.startswith(f"{QUERY}=") else alert
        lines.append(f"• {alert_text(shown, settings, language)}")
        explanation = explain_alert(db, settings, alert) if n < _MOST_EXPLAINED else None
        if explanation and explanation.causes:
            cause = wording.cause(explanation.causes[0], explanation, language, _rare_queries(db, explanation))
            lines.append(f"    ↳ {cause}")
    if more := len(alerts[_MOST_LISTED:]):
        lines.append(_more_in_report(more, language))
    return lines


def _rare_queries(db: "DuckDBPyConnection", explanation: Explanation) -> set[str]:
    """The first cause's queries that too few users typed on the two days.

    A search with no id, or with only a session's, counts for nobody: one person can make any number of those.
    """
    cause = explanation.causes[0]
    quoted = {*cause.queries, *([cause.group] if cause.group and cause.dimension in _QUERY_DIMENSIONS else [])}
    if not quoted:
        return set()
    common = db.execute(
        f"""select query from fct_search
        where search_date in (?, ?) and list_contains(?, query) and user_id is distinct from session_id
        group by query having count(distinct user_id) >= {_LEAST_USERS}""",
        [explanation.day, explanation.against, list(quoted)],
    )
    return quoted - {query for (query,) in common.fetchall()}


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
