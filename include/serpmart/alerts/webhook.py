"""Telling a Slack-compatible webhook of each alert, held day and refused file, once. Nothing shown holds its URL."""

import hashlib
import json
import os
import re
from collections.abc import Sequence
from contextlib import nullcontext
from datetime import date, datetime, timedelta
from html import escape
from itertools import groupby
from math import ceil
from typing import TYPE_CHECKING, Any

from serpmart import warehouse
from serpmart.alerts.reading import Alert, explain_alert, read_alerts
from serpmart.alerts.unpublished import Holdup, failed_audits, is_published, vain_waits
from serpmart.alerts.wording import alert_text
from serpmart.config import Settings
from serpmart.durable import read_json, write_json
from serpmart.errors import spell_count
from serpmart.explain import latest_day, wording
from serpmart.ledger import Ledger
from serpmart.workspace import Workspace

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

URL_VARIABLE = "SERPMART_WEBHOOK_URL"
_TIMEOUT_SECONDS = 10
_MOST_LISTED = 20
_MOST_EXPLAINED = 5
_MOST_HOLDUPS = 10
# Mattermost ignores `mrkdwn`, and would make mentions and links of these. A zero-width space after each stops that.
_LIVE_MARKUP = re.compile(r"[@\]]|:(?=//)|(?<=\w)\.(?=[^\W\d])")


def tell_webhook(
    workspace: Workspace, missing: Sequence[tuple[date, str]] = (), failures: Sequence[str] = ()
) -> list[str]:
    """Send one message with what is news, and give a warning where that fails.

    `missing` has each day and log that the run gave up waiting for. `failures` says what else failed the run, in
    words that hold no user's data. A failure that lasts is told once a day.
    """
    url, settings = os.environ.get(URL_VARIABLE, "").strip(), workspace.settings
    if not url or not settings.alerts.webhook:
        return []
    language, record = settings.alerts.language, workspace.state / "alerts-told.json"
    with (
        workspace.lock("webhook"),
        warehouse.connect(workspace) if workspace.warehouse.exists() else nullcontext() as db,
    ):
        saved: dict[str, Any] = {"told": [], "owed_from": None, "owed_missing": []} | (read_json(record) or {})
        owed = {(day, log) for day, log in saved["owed_missing"] if not (db and is_published(db, day))}
        waits = sorted(owed | {(str(day), log) for day, log in missing})
        holdups = vain_waits(waits, language) + (failed_audits(db, language) if db else [])
        holdups = [holdup for holdup in holdups if _holdup_key(holdup) not in saved["told"]]
        alerts = _recent_alerts(db, settings, saved["owed_from"]) if db else []
        alerts = [alert for alert in alerts if _alert_key(alert) not in saved["told"]]
        refused = [key for key in map(_key, Ledger(workspace).refusals()) if key not in saved["told"]]
        today = datetime.now(settings.zone).date()
        failed = {key: text for text in failures if (key := _key(today, text)) not in saved["told"]}
        if not (keys := [*failed, *refused, *map(_holdup_key, holdups), *map(_alert_key, alerts)]):
            return []
        lines = [wording.pick(language, "serpmart: the run failed", "serpmart: 実行に失敗しました")] * bool(failed)
        lines += [f"• {' '.join(text.split())}" for text in failed.values()]
        lines += _refusal_lines(len(refused), language) + _holdup_lines(holdups, language)
        lines += _alert_lines(db, settings, alerts) if db else []
        if fault := _post(url, escape(_LIVE_MARKUP.sub("\\g<0>\u200b", "\n".join(lines)), quote=False)):
            owed_from = str(alerts[-1].metric_date) if alerts else saved["owed_from"]
            write_json(record, saved | {"owed_from": owed_from, "owed_missing": waits})
            return [f"The webhook was not told of {len(keys)} new alert(s); the next run will try again. {fault}"]
        write_json(record, {"told": [*saved["told"], *keys]})
    return []


def _recent_alerts(db: "DuckDBPyConnection", settings: Settings, owed_from: str | None) -> list[Alert]:
    if (latest := latest_day(db)) is None:
        return []
    # An alert stays news until its day has had time to turn final.
    recent = latest - timedelta(days=ceil(settings.definitions.attribution_hours / 24) + 2)
    return read_alerts(db, min(recent, date.fromisoformat(owed_from or str(recent))), date.max)


def _alert_key(alert: Alert) -> str:
    """Restating a day may change which segment shows a fault best, or how it is counted. It is the same alert."""
    about = {
        "metric": [alert.metric],
        "segment": [alert.metric],
        "blocked_item": [alert.kind],
    }.get(alert.kind, [alert.kind, alert.subject])
    return _key(alert.metric_date, alert.surface, *about)


def _holdup_key(holdup: Holdup) -> str:
    return _key(holdup.day, "", "unpublished", *holdup.cause)


def _key(*about: date | str) -> str:
    return hashlib.sha256(json.dumps(list(map(str, about))).encode()).hexdigest()[:16]


def _refusal_lines(files: int, language: str) -> list[str]:
    """Without the causes, which can quote a file's first line."""
    english = f"serpmart: refused {spell_count(files, 'log file')}. See why with serpmart status."
    japanese = f"serpmart: ログファイル{files}件を取り込めませんでした。理由は serpmart status で確認できます。"
    return [wording.pick(language, english, japanese)] if files else []


def _holdup_lines(holdups: list[Holdup], language: str) -> list[str]:
    """The latest day first."""
    ordered, lines = sorted(holdups, key=lambda holdup: (-holdup.day.toordinal(), holdup.cause)), []
    for day, of_day in groupby(ordered[:_MOST_HOLDUPS], lambda holdup: holdup.day):
        lines.append(wording.pick(language, f"serpmart: {day} is held back", f"serpmart: {day}の公開を保留しています"))
        lines += [f"• {' '.join(holdup.text.split())}" for holdup in of_day]
    if more := len(ordered[_MOST_HOLDUPS:]):
        rest = f"{more} more: see serpmart status.", f"ほか{more}件は serpmart status で確認できます。"
        lines.append(wording.pick(language, *rest))
    return lines


def _alert_lines(db: "DuckDBPyConnection", settings: Settings, alerts: list[Alert]) -> list[str]:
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
    return lines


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
