"""Alerts: judging each day, reading the verdicts back, and telling a webhook."""

from serpmart.alerts.reading import Alert, explain_alert, read_alerts
from serpmart.alerts.webhook import URL_VARIABLE, tell_webhook
from serpmart.alerts.wording import alert_text, check_text, missing_text

__all__ = [
    "URL_VARIABLE",
    "Alert",
    "alert_text",
    "check_text",
    "explain_alert",
    "missing_text",
    "read_alerts",
    "tell_webhook",
]
