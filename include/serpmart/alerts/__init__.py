"""Alerts: judging each day, reading the results, and notifying a webhook."""

from serpmart.alerts.webhook import URL_VARIABLE, notify_webhook
from serpmart.alerts.wording import missing_text

__all__ = ["URL_VARIABLE", "missing_text", "notify_webhook"]
