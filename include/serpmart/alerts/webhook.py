"""Sending each alert and concern once to a Slack-compatible webhook. No message or log contains its URL."""

import hashlib
import json
import os
import re
from collections.abc import Sequence
from contextlib import nullcontext
from dataclasses import replace
from datetime import date, timedelta
from html import escape
from http.client import HTTPException
from itertools import groupby
from math import ceil
from urllib import request
from urllib.error import HTTPError, URLError

from serpmart import warehouse
from serpmart.alerts.concerns import Concern, read_concerns
from serpmart.alerts.reading import Alert, explain_alert, read_alerts
from serpmart.alerts.record import Record
from serpmart.alerts.wording import alert_text
from serpmart.base.periods import Period
from serpmart.config import Settings
from serpmart.explain import Explanation, latest_day, wording
from serpmart.explain.results import QUERY
from serpmart.explain.rows import Connection
from serpmart.explain.scope import within
from serpmart.phrases import Phrases
from serpmart.workspace import Workspace

URL_VARIABLE = "SERPMART_WEBHOOK_URL"
_TIMEOUT_SECONDS = 10
_MOST_LISTED = 20
_MOST_EXPLAINED = 5
_MOST_CONCERNS = 10
# A query that fewer people typed could identify them.
_LEAST_USERS = 10
# A segment of the user's own can have the name `query`.
_QUERY_DIMENSIONS = (QUERY, f"segment {QUERY}")
# Mattermost ignores `mrkdwn`, and would make mentions and links of these. A zero-width space after each stops that.
_LIVE_MARKUP = re.compile(r"[@\]]|:(?=//)|(?<=\w)\.(?=[^\W\d])")


def notify_webhook(
    workspace: Workspace, missing: Sequence[tuple[date, str]] = (), failures: Sequence[str] = ()
) -> list[str]:
    """Store the run's failures for the report, and send one message with what is new. Return a warning if that fails.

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
        warnings = _send_news(url, workspace, db, record) if url and workspace.settings.alerts.webhook else []
        record.write(workspace)
    return warnings


def _send_news(url: str, workspace: Workspace, db: "Connection | None", record: Record) -> list[str]:
    """Send the alerts and concerns that are not in `record`, and add them to it."""
    settings, told = workspace.settings, {*record.told, *record.standing}
    say = Phrases(settings.alerts.language)
    concerns = read_concerns(workspace, db, record, say)
    standing = {key for concern in concerns for key in _concern_keys(concern)}
    record.standing = sorted(standing & told)
    concerns = [_private(say, db, concern) for concern in concerns if _concern_keys(concern) - told]
    alerts = _recent_alerts(db, settings, record.owed_from) if db else []
    alerts = [alert for alert in alerts if _alert_key(alert) not in told]
    lines = _concern_lines(say, concerns) + (_alert_lines(say, db, settings, alerts) if db else [])
    if lines and (fault := _post(url, escape(_LIVE_MARKUP.sub("\\g<0>\u200b", "\n".join(lines)), quote=False))):
        record.owed_from = alerts[-1].metric_date if alerts else record.owed_from
        owed = len(concerns) + len(alerts)
        return [f"The webhook was not told of {owed} new alert(s); the next run will try again. {fault}"]
    record.told += map(_alert_key, alerts)
    record.standing, record.owed_from = sorted(standing), None
    return []


def _is_published(db: Connection, day: date) -> bool:
    return bool(db.execute("from mart_day_status where metric_date = ? and status = 'published'", [day]).fetchall())


def _recent_alerts(db: Connection, settings: Settings, owed_from: date | None) -> list[Alert]:
    if (latest := latest_day(db)) is None:
        return []
    # Include the days that may only now have become final, since their conversions are judged then.
    recent = latest - timedelta(days=ceil(settings.definitions.attribution_hours / 24) + 2)
    return read_alerts(db, min(recent, owed_from or recent), date.max)


def _alert_key(alert: Alert) -> str:
    """Identify an alert. A segment is left out, because a rebuild may show the same fault in another segment."""
    about = [alert.metric] if alert.is_change else [alert.kind, *filter(None, [alert.subject])]
    return _key(alert.metric_date, alert.surface, *about)


def _concern_keys(concern: Concern) -> set[str]:
    return {_key(*cause) for cause in concern.causes}


def _key(*about: object) -> str:
    return hashlib.sha256(json.dumps(list(map(str, about))).encode()).hexdigest()[:16]


def _private(say: Phrases, db: "Connection | None", concern: Concern) -> Concern:
    """The concern without its query, if too few users typed that."""
    if db and (broken := concern.query) and _rare(db, {broken.query}, [broken.period, broken.against]):
        return replace(concern, text=wording.broken_text(say, broken, is_withheld=True))
    return concern


def _concern_lines(say: Phrases, concerns: list[Concern]) -> list[str]:
    lines = []
    for kind, group in groupby(concerns, lambda concern: concern.kind):
        of_kind = list(group)
        for day, of_day in groupby(of_kind[:_MOST_CONCERNS], lambda concern: concern.day):
            lines.append(say(f"webhook.{kind}", day=day))
            lines += [f"• {' '.join(concern.text.split())}" for concern in of_day]
        if more := len(of_kind[_MOST_CONCERNS:]):
            is_in_report = kind in ("experiment", "query")
            lines.append(say("webhook.more_in_report" if is_in_report else "webhook.more_in_status", n=more))
    return lines


def _alert_lines(say: Phrases, db: Connection, settings: Settings, alerts: list[Alert]) -> list[str]:
    lines = []
    for n, alert in enumerate(alerts[:_MOST_LISTED]):
        if n == 0 or alert.metric_date != alerts[n - 1].metric_date:
            lines.append(say("webhook.alerts", day=alert.metric_date))
        shown = replace(alert, subject=f"{QUERY}=…") if alert.subject.startswith(f"{QUERY}=") else alert
        lines.append(f"• {alert_text(say, shown, settings)}")
        explanation = explain_alert(db, settings, alert) if n < _MOST_EXPLAINED else None
        if explanation and explanation.causes:
            cause = wording.cause(say, explanation.causes[0], explanation, _rare_queries(db, explanation))
            lines.append(f"    ↳ {cause}")
    if more := len(alerts[_MOST_LISTED:]):
        lines.append(say("webhook.more_in_report", n=more))
    return lines


def _rare_queries(db: Connection, explanation: Explanation) -> set[str]:
    """The first cause's queries that too few users typed on the two days."""
    cause = explanation.causes[0]
    quoted = {*cause.queries, *([cause.group] if cause.group and cause.dimension in _QUERY_DIMENSIONS else [])}
    return _rare(db, quoted, [explanation.period, explanation.against_period]) if quoted else set()


def _rare(db: Connection, queries: set[str], periods: Sequence[Period]) -> set[str]:
    """Those of the queries that too few users typed in these periods.

    A search with no id, or with only a session's, is not counted: one person can make any number of those.
    """
    days = " or ".join(within(period, "search_date") for period in periods)
    common = db.execute(
        f"""select query from fct_search
        where ({days}) and list_contains(?, query) and user_id is distinct from session_id
        group by query having count(distinct user_id) >= {_LEAST_USERS}""",
        [list(queries)],
    )
    return queries - {query for (query,) in common.fetchall()}


class _NoRedirect(request.HTTPRedirectHandler):
    """Makes a redirect an error. A redirected POST becomes a GET, which would succeed without sending the message."""

    def redirect_request(self, *_: object, **__: object) -> None:
        return None


def _post(url: str, text: str) -> str | None:
    """Post the text. Return what went wrong, without the URL. httpx is not used, because it logs each URL."""
    not_a_url = f"{URL_VARIABLE} is not an http or https URL."
    if not url.lower().startswith(("http://", "https://")):
        return not_a_url
    body = {"text": text, "mrkdwn": False, "unfurl_links": False, "unfurl_media": False}
    headers = {"Content-Type": "application/json", "User-Agent": "serpmart"}
    try:
        post = request.Request(url, json.dumps(body).encode(), headers)
        request.build_opener(_NoRedirect).open(post, timeout=_TIMEOUT_SECONDS).close()
    except HTTPError as error:
        error.close()
        return f"It answered with status {error.code}."
    except ValueError:
        return not_a_url
    except (OSError, HTTPException) as error:
        cause = error.reason if isinstance(error, URLError) and isinstance(error.reason, OSError) else error
        return f"It could not be reached: {type(cause).__name__}."
    return None
